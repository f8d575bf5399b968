import { Command } from 'cmdk';
import {
  Archive,
  Database,
  Keyboard,
  ListChecks,
  type LucideIcon,
  MailX,
  Search,
  Stethoscope,
} from 'lucide-react';
import { useRouter } from 'next/navigation';
import { type ReactNode, useState } from 'react';
import { useApi } from '@/components/api/hooks';
import { useSourceNames } from '@/components/api/source-names';
import { useAttention } from '@/components/operations/use-attention';
import { operationTitle } from '@/components/operations/wording';
import { Dialog } from '@/components/ui/dialog';
import { operationIdStart } from '@/contract/api/audit';
import { sourcePath } from '@/contract/health';
import { screens } from './screens';

interface Destination {
  href: string;
  label: string;
  icon: LucideIcon;
}

function destinationsOf(source: string): Destination[] {
  return [
    { href: sourcePath(source), label: source, icon: Database },
    { href: sourcePath(source, '/messages?state=dead'), label: `${source}: dead rows`, icon: MailX },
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

/** The destinations that match every typed word, in groups. The last group searches messages for the text. */
function useGroups(search: string): [string, Destination[]][] {
  const sources = useSourceNames();
  const waiting = (useAttention().data?.items ?? []).map((operation) => ({
    href: `/operations/${operation.id}`,
    label: `${operationTitle(operation)} in ${operation.source}`,
    icon: ListChecks,
  }));
  const words = search.toLowerCase().split(/\s+/);
  const matches = ({ label }: Destination): boolean =>
    words.every((word) => label.toLowerCase().includes(word));
  const groups = Object.entries({
    Operations: useOperationsById(search.trim()),
    'Needs attention': waiting.filter(matches),
    Screens: screens.filter(matches),
    Sources: sources.flatMap(destinationsOf).filter(matches),
  }).filter(([, destinations]) => destinations.length > 0);
  if (!search.trim()) return groups;
  const searches = sources.map((source) => ({
    href: sourcePath(source, `/messages?${new URLSearchParams({ state: 'all', q: search.trim() })}`),
    label: `Search ${source}`,
    icon: Search,
  }));
  return [...groups, ['Messages', searches]];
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
          placeholder="A screen, a source, or an operation’s or message’s id"
          className="h-12 w-full border-b px-4 text-[1rem] outline-none placeholder:text-muted"
        />
        <Command.List className="max-h-[min(24rem,60dvh)] scroll-py-2 overflow-y-auto p-1.5">
          {groups.map(([heading, destinations]) => (
            <Command.Group
              key={heading}
              heading={<span className="block px-2.5 pt-2 pb-1 text-xs text-muted">{heading}</span>}
            >
              {destinations.map(({ href, label, icon: Icon }) => (
                <Command.Item key={href} value={href} onSelect={() => go(href)} className={itemClasses}>
                  <Icon aria-hidden />
                  <span className="truncate">{label}</span>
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
