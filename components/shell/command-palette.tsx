import { Command } from 'cmdk';
import {
  Archive,
  BookOpen,
  Database,
  Keyboard,
  ListChecks,
  type LucideIcon,
  Mail,
  MailX,
  Search,
  Stethoscope,
} from 'lucide-react';
import { useRouter } from 'next/navigation';
import { type ReactNode, useEffect, useState } from 'react';
import { useApi } from '@/components/api/hooks';
import { useMemberNames, useSourceNames } from '@/components/api/source-names';
import { useFoundByIds } from '@/components/find/use-find';
import { groupsOf, matchedAs, pathOf, searchPath, stateOf } from '@/components/find/wording';
import { useAttention } from '@/components/operations/use-attention';
import { operationTitle } from '@/components/operations/wording';
import { Dialog } from '@/components/ui/dialog';
import { hasWords } from '@/components/ui/has-words';
import { operationIdStart } from '@/contract/api/audit';
import { asFilter, fieldsIn } from '@/contract/filter/typed-filter';
import { sourcePath } from '@/contract/health';
import { limits } from '@/contract/limits';
import { screens } from './screens';

interface Destination {
  href: string;
  label: string;
  hint?: string;
  icon: LucideIcon;
}

const otherScreens: Destination[] = [
  { href: '/find', label: 'Find a message', icon: Search },
  { href: '/runbook', label: 'Runbook', icon: BookOpen },
];

function destinationsOf(source: string): Destination[] {
  return [
    { href: sourcePath(source), label: source, icon: Database },
    { href: sourcePath(source, '/messages?state=dead'), label: `${source}: dead rows`, icon: MailX },
    { href: sourcePath(source, '/messages?state=all'), label: `${source}: all messages`, icon: Mail },
    { href: sourcePath(source, '/reconciliation'), label: `${source}: reconciliation`, icon: ListChecks },
    { href: `/retention/${encodeURIComponent(source)}`, label: `${source}: retention`, icon: Archive },
    { href: sourcePath(source, '/doctor'), label: `${source}: doctor report`, icon: Stethoscope },
  ];
}

/** The operations whose id starts with the text. The audit log has every one, and can be searched by that. */
function useOperationsById(text: string): Destination[] {
  const enabled = text.length >= 8 && operationIdStart.safeParse(text).success;
  const entries =
    useApi('listAudit', { operation: text, action: 'operation' }, { enabled }).data?.items ?? [];
  const sourceById = new Map(entries.map(({ operation, source }) => [operation ?? '', source]));
  return [...sourceById].map(([id, source]) => ({
    href: `/operations/${id}`,
    label: `Operation ${id.slice(0, 8)} in ${source}`,
    icon: ListChecks,
  }));
}

const typingPauseMs = 400;
const mostMessages = 6;
const mostInGroup = 50;
/** With more sources than this, a pause in typing would start too many lookups. */
const mostLookedUp = 20;

/** The messages that have the text as an id. The sources are asked once typing pauses, and only for what looks like an id. */
function useMessagesById(text: string, sources: string[]): Destination[] {
  const [settled, setSettled] = useState('');
  useEffect(() => {
    const timer = setTimeout(() => setSettled(text), typingPauseMs);
    return () => clearTimeout(timer);
  }, [text]);
  const isId =
    settled === text &&
    /^(?=.*\d)\S{3,}$/.test(text) &&
    text.length <= limits.findLength &&
    fieldsIn(text).length === 0;
  const found = groupsOf(useFoundByIds(text, isId && sources.length <= mostLookedUp ? sources : [])).flat();
  return found.slice(0, mostMessages).map((one) => ({
    href: pathOf(one, text),
    label: `${one.source}: ${one.type ?? 'message'} ${one.id}, ${stateOf(one)}`,
    hint: matchedAs(one.match),
    icon: one.state === 'archived' ? Archive : Mail,
  }));
}

/** A filter needs a source. Any other text is looked for in all of them. */
function searchesFor(text: string, sources: string[]): Destination[] {
  const inEach = sources.slice(0, mostInGroup).map((source) => ({
    href: searchPath(source, asFilter(text)),
    label: `Search ${source}`,
    icon: Search,
  }));
  if (sources.length < 2 || fieldsIn(text).length > 0) return inEach;
  return [
    {
      href: `/find?${new URLSearchParams({ text })}`,
      label: 'Search all sources and their archives',
      icon: Search,
    },
    ...inEach,
  ];
}

/** The destinations that match every typed word, in groups. The last group searches messages for the text. */
function useGroups(search: string): [string, Destination[]][] {
  const sources = useSourceNames();
  const waiting = (useAttention().data?.items ?? []).map((operation) => ({
    href: `/operations/${operation.id}`,
    label: `${operationTitle(operation)} in ${operation.source}`,
    icon: ListChecks,
  }));
  const matches = ({ label }: Destination): boolean => hasWords(label, search);
  const ofSources = [...sources, ...useMemberNames(search.trim() !== '')].map((source) =>
    destinationsOf(source).filter(matches),
  );
  // Where they are too many, each source has its first destination alone.
  const isMany = ofSources.flat().length > mostInGroup;
  const groups = Object.entries({
    Operations: useOperationsById(search.trim()),
    'Needs attention': waiting.filter(matches).slice(0, mostInGroup),
    Screens: [...screens, ...otherScreens].filter(matches),
    Sources: ofSources
      .flatMap((destinations) => (isMany ? destinations.slice(0, 1) : destinations))
      .slice(0, mostInGroup),
  }).filter(([, destinations]) => destinations.length > 0);
  const found = useMessagesById(search.trim(), sources);
  if (!search.trim()) return groups;
  const searches = searchesFor(search.trim(), sources);
  // The full search stays first, so that Enter does the same before and after the ids have been looked up.
  return [...groups, ['Messages', [...searches.slice(0, 1), ...found, ...searches.slice(1)]]];
}

const itemClasses =
  'flex h-9 cursor-pointer items-center gap-2.5 rounded-md px-2.5 aria-selected:bg-accent-soft [&>svg]:size-4 [&>svg]:shrink-0 [&>svg]:text-muted';

/** The palette only navigates. None of its entries changes data. */
export function CommandPalette({ onClose, onHelp }: { onClose: () => void; onHelp: () => void }): ReactNode {
  const router = useRouter();
  const [search, setSearch] = useState('');
  const groups = useGroups(search);
  // An operation is found a moment after its id is typed. It then takes the selection, so that Enter opens it.
  const first = groups[0]?.[1][0]?.href ?? '';
  const [selection, setSelection] = useState({ first, value: first });
  const selected = selection.first === first ? selection.value : first;
  function go(href: string): void {
    onClose();
    router.push(href);
  }
  return (
    <Dialog bare title="Go to" onClose={onClose}>
      <Command
        label="Go to"
        loop
        shouldFilter={false}
        vimBindings={false}
        value={selected}
        onValueChange={(value) => setSelection({ first, value })}
      >
        <Command.Input
          value={search}
          onValueChange={setSearch}
          placeholder="A screen, source, id or order number"
          className="h-12 w-full border-b px-4 text-[1rem] outline-none placeholder:text-muted"
        />
        <Command.List className="max-h-[min(24rem,60dvh)] scroll-py-2 overflow-y-auto p-1.5">
          {groups.map(([heading, destinations]) => (
            <Command.Group
              key={heading}
              heading={<span className="block px-2.5 pt-2 pb-1 text-xs text-muted">{heading}</span>}
            >
              {destinations.map(({ href, label, hint, icon: Icon }) => (
                <Command.Item key={href} value={href} onSelect={() => go(href)} className={itemClasses}>
                  <Icon aria-hidden />
                  <span className="truncate">{label}</span>
                  {hint && <span className="ml-auto shrink-0 text-xs text-muted">{hint}</span>}
                </Command.Item>
              ))}
            </Command.Group>
          ))}
          {!search && (
            <Command.Item onSelect={onHelp} className={itemClasses}>
              <Keyboard aria-hidden />
              Keyboard shortcuts
            </Command.Item>
          )}
        </Command.List>
      </Command>
    </Dialog>
  );
}
