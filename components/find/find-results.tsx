import { Archive, LoaderCircle } from 'lucide-react';
import { type MouseEvent, type ReactNode, useState } from 'react';
import { useSourceNames } from '@/components/api/source-names';
import { StateBadge } from '@/components/messages/state-badge';
import { Badge } from '@/components/ui/badge';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { Link } from '@/components/ui/link';
import { Notice } from '@/components/ui/notice';
import { Time } from '@/components/ui/time';
import { limits } from '@/contract/limits';
import { type Finding, type Found, isByChance, useFind } from './use-find';
import { groupsOf, headingOf, pathOf } from './wording';

const shownAtFirst = 4;

interface ResultsProps {
  text: string;
  /** The source whose screen this is. Its results come first, and `onOpen` opens them in place. */
  source?: string;
  onOpen?: (message: Pick<Found, 'id'> & { state: Exclude<Found['state'], 'archived'> }) => void;
}

function Row({ found, text, source, onOpen }: ResultsProps & { found: Found }): ReactNode {
  const { id, state, type, aggregate, createdAt, match } = found;
  function openInPlace(event: MouseEvent): void {
    if (found.source !== source || state === 'archived' || event.metaKey || event.ctrlKey) return;
    event.preventDefault();
    onOpen?.({ id, state });
  }
  return (
    <li>
      <Link
        href={pathOf(found, text)}
        onClick={openInPlace}
        className="flex min-h-8 flex-wrap items-center gap-x-3 px-4 py-1 -outline-offset-2 hover:bg-canvas max-md:min-h-11"
      >
        <span className="w-20 shrink-0">
          {state === 'archived' ? <Badge icon={Archive}>Archived</Badge> : <StateBadge state={state} />}
        </span>
        <span className="link max-w-44 truncate font-mono text-xs max-md:max-w-20">{id}</span>
        <span className="max-w-56 truncate max-md:max-w-28">{type}</span>
        <span className="flex min-w-0 grow gap-3 font-mono text-xs max-md:order-last max-md:basis-full md:basis-0">
          {aggregate && <span className="max-w-56 shrink-0 truncate">{aggregate}</span>}
          {!match.whole && match.value !== aggregate && (
            <span className="truncate text-muted">{match.value}</span>
          )}
        </span>
        <span className="ml-auto text-xs text-muted">{createdAt && <Time value={createdAt} />}</span>
      </Link>
    </li>
  );
}

function Group({
  group,
  namesSource,
  ...props
}: ResultsProps & { group: [Found, ...Found[]]; namesSource: boolean }): ReactNode {
  const [showsAll, setShowsAll] = useState(false);
  const heading = headingOf(group, namesSource);
  return (
    <div className="border-b py-1.5">
      <h3 className="px-4 py-1 font-medium wrap-anywhere">
        {heading}
        {isByChance(group[0].match) && (
          <span className="font-normal text-muted"> · the row’s key, which may be a coincidence</span>
        )}
      </h3>
      <ul aria-label={heading}>
        {group.slice(0, showsAll ? undefined : shownAtFirst).map((found) => (
          <Row key={`${found.state} ${found.id}`} found={found} {...props} />
        ))}
      </ul>
      {!showsAll && group.length > shownAtFirst && (
        <Button size="sm" variant="ghost" className="mx-2" onClick={() => setShowsAll(true)}>
          Show all {group.length}
        </Button>
      )}
    </div>
  );
}

function Coverage({ finding, sources }: { finding: Finding; sources: string[] }): ReactNode {
  const { found, isSearching, hasSearchedContents, hasMore, unfinished, gaps } = finding;
  const where = `every state and the archive of ${sources.length === 1 ? sources[0] : `${sources.length} sources`}`;
  const what = hasSearchedContents ? 'ids, payloads, headers and other columns' : 'ids and aggregates';
  const isWhole = unfinished.length === 0 && gaps.length === 0;
  return (
    <div className="flex flex-col gap-2 p-2">
      {unfinished.length > 0 && (
        <Notice
          tone="warn"
          title="Not every row has been searched"
          action={
            <Button size="sm" busy={isSearching} onClick={finding.keepSearching}>
              Search further
            </Button>
          }
        >
          <p>Time ran out in {unfinished.join(', ')}.</p>
        </Notice>
      )}
      {gaps.length > 0 && (
        <Notice tone="warn" title="Left out of this search">
          {gaps.map((gap) => (
            <p key={gap}>{gap}</p>
          ))}
        </Notice>
      )}
      <div className="flex min-h-7 flex-wrap items-center justify-between gap-2 px-2">
        <p role="status" className="flex items-center gap-2 text-muted">
          {isSearching && <LoaderCircle aria-hidden className="size-3.5 shrink-0 motion-safe:animate-spin" />}
          {isSearching
            ? `Searching ${what}…`
            : [
                found.length === 0 && (isWhole ? 'No message has it.' : 'Not found in what was searched.'),
                hasMore &&
                  `More messages have it than the ${limits.matchesListed} that a search gives; a filter lists them all.`,
                `${isWhole ? 'Looked' : 'Apart from the above, looked'} at ${what}, in ${where}.`,
                hasSearchedContents &&
                  'Masked values are never searched, nor is a text that is masked in many messages.',
              ]
                .filter(Boolean)
                .join(' ')}
        </p>
        {!hasSearchedContents && !isSearching && (
          <Button size="sm" onClick={finding.searchContents}>
            Search payloads and headers too
          </Button>
        )}
      </div>
    </div>
  );
}

/** The messages that have a text, in every source that this person may see. Give it the text as its key. */
export function FindResults(props: ResultsProps): ReactNode {
  const { text, source } = props;
  const sources = [...new Set([...(source ? [source] : []), ...useSourceNames()])];
  const finding = useFind(text, sources);
  return (
    <Card
      title="Matches everywhere"
      description={<span className="font-mono text-xs wrap-anywhere">{text}</span>}
      flush
    >
      {groupsOf(finding.found).map((group) => (
        <Group
          key={JSON.stringify([
            group[0].source,
            group[0].match.field,
            group[0].match.place,
            group[0].match.whole,
          ])}
          group={group}
          namesSource={group[0].source !== source}
          {...props}
        />
      ))}
      <Coverage finding={finding} sources={sources} />
    </Card>
  );
}
