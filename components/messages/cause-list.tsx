import { clsx } from 'clsx';
import { RefreshCw } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { type ApiQuery, useApi } from '@/components/api/hooks';
import { OperationButton } from '@/components/operations/operation-button';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { CauseTemplate } from '@/components/ui/cause-template';
import { Checkbox } from '@/components/ui/fields';
import { FigureValue } from '@/components/ui/figure';
import { Loaded } from '@/components/ui/states';
import { Time } from '@/components/ui/time';
import { describeUnfinished, memberNames } from '@/contract/member-names';
import type { Causes, CauseSummary } from '@/contract/message';
import { formatCount } from '@/contract/quantities';
import { countOf } from '@/contract/wording';
import type { Listing } from './use-listing';

const shownAtFirst = 5;
const varyingWord = /(?<!HTTP |[\w-])[\w-]*\d[\w-]*/g;

function CauseRow({
  cause,
  causes,
  listing,
  checkbox,
}: {
  cause: CauseSummary;
  causes: Causes;
  listing: Listing;
  checkbox: ReactNode;
}): ReactNode {
  const { name, state, q } = listing.matching;
  const { id, count, types, firstSeen, lastSeen, byCreation, example, members } = cause;
  const chosen = listing.matching.cause === id;
  const exact = causes.quality === 'exact';
  return (
    <li className={clsx('flex flex-wrap items-center gap-x-4 gap-y-2 px-4 py-2', chosen && 'bg-accent-soft')}>
      {checkbox}
      <div className="w-16 shrink-0 text-right text-base font-semibold max-md:text-left">
        <FigureValue figure={{ value: count, quality: causes.quality }} />
        <div aria-hidden className="mt-0.5 h-1 overflow-clip rounded-full bg-line">
          <div
            className={clsx('h-full min-w-0.5', state === 'dead' ? 'bg-bad' : 'bg-warn')}
            style={{ width: `${(100 * count) / causes.rows}%` }}
          />
        </div>
      </div>
      <div className="min-w-0 grow basis-56 text-xs max-md:order-last max-md:basis-full">
        <button
          type="button"
          aria-pressed={chosen}
          title={chosen ? 'List all causes’ rows' : 'List this cause’s rows'}
          onClick={() => listing.show({ cause: chosen ? null : id })}
          className="block py-0.5 text-left font-mono leading-5 font-medium wrap-anywhere hover:underline max-md:relative max-md:-my-2.5 max-md:w-full max-md:py-3"
        >
          <CauseTemplate template={cause.template} />
        </button>
        <div className="flex items-center gap-x-3 text-muted max-lg:flex-wrap">
          {members && (
            <span
              className="max-w-80 shrink-0 truncate"
              title={members.largest.map((each) => `${each.member}: ${formatCount(each.count)}`).join('\n')}
            >
              in{' '}
              {memberNames(
                members.largest.map(({ member }) => member),
                2,
                members.count,
              )}
            </span>
          )}
          {types.length > 0 && (
            <span
              className="max-w-80 shrink-0 truncate"
              title={types.map((each) => `${each.type}: ${formatCount(each.count)}`).join('\n')}
            >
              {types.map(({ type }) => type).join(', ')}
            </span>
          )}
          {firstSeen && lastSeen && (
            <span className="shrink-0">
              first {byCreation && 'created '}
              <Time value={firstSeen} />, last <Time value={lastSeen} />
            </span>
          )}
          <button
            type="button"
            title="Open this example"
            onClick={() => listing.open({ id: example.id, state: state ?? null })}
            className="min-h-6 min-w-0 truncate text-left hover:text-ink hover:underline max-md:basis-full"
          >
            e.g. {example.errorLine ?? example.id}
          </button>
        </div>
      </div>
      <OperationButton
        source={name}
        kind="replay"
        select={{ state, q, cause: id }}
        count={count}
        rows={exact ? undefined : 'its rows'}
        size="sm"
        className="ml-auto"
      />
    </li>
  );
}

interface CauseListProps {
  listing: Listing;
  causes: ApiQuery<Causes>;
  onReadAgain: () => void;
}

function SelectedCauses({
  listing,
  selected,
  exact,
}: {
  listing: Listing;
  selected: CauseSummary[];
  exact: boolean;
}): ReactNode {
  const { name, state, q } = listing.matching;
  const request = {
    source: name,
    select: { state, q, causes: selected.map(({ id }) => id) },
    count: selected.reduce((sum, { count }) => sum + count, 0),
    rows: exact ? undefined : 'their rows',
  };
  return (
    <div
      role="group"
      aria-label="Selected causes"
      className="flex flex-wrap items-center gap-2 border-t bg-accent-soft px-4 py-2"
    >
      <p className="mr-auto font-medium">{countOf(selected.length, 'cause')} selected</p>
      <OperationButton {...request} kind="replay" size="sm" />
      <OperationButton {...request} kind="discard" size="sm" />
    </div>
  );
}

function CauseRows({ listing, causes }: { listing: Listing; causes: Causes }): ReactNode {
  const [all, setAll] = useState(false);
  const [selectedIds, setSelectedIds] = useState<string[]>([]);
  const { items, rows, quality, unfinished = [] } = causes;
  const selected = items.filter(({ id }) => selectedIds.includes(id));
  const shown = items.filter(
    ({ id }, index) =>
      all || index < shownAtFirst || id === listing.matching.cause || selectedIds.includes(id),
  );
  const checkboxOf = ({ id, template }: CauseSummary): ReactNode =>
    items.length > 1 && (
      <label className="-m-3.5 flex p-3.5">
        <Checkbox
          aria-label={`Select the cause ${template}`}
          checked={selectedIds.includes(id)}
          onChange={({ target }) =>
            setSelectedIds(
              target.checked ? [...selectedIds, id] : selectedIds.filter((other) => other !== id),
            )
          }
        />
      </label>
    );
  const unlisted = rows - shown.reduce((sum, { count }) => sum + count, 0);
  const notes = [
    unlisted > 0 && `${countOf(unlisted, 'more row')} in smaller causes.`,
    ...unfinished.map(describeUnfinished),
    quality !== 'exact' &&
      unfinished.length === 0 &&
      'There were too many rows or causes to count them all; a filter narrows them.',
  ].filter(Boolean);
  return (
    <>
      <ul className="divide-y">
        {shown.map((cause) => (
          <CauseRow
            key={cause.id}
            cause={cause}
            causes={causes}
            listing={listing}
            checkbox={checkboxOf(cause)}
          />
        ))}
      </ul>
      {selected.length > 0 && (
        <SelectedCauses listing={listing} selected={selected} exact={quality === 'exact'} />
      )}
      {(notes.length > 0 || items.length > shownAtFirst) && (
        <div className="flex items-center justify-between gap-3 border-t px-4 py-1.5 text-xs text-muted">
          <p>{notes.join(' ')}</p>
          {items.length > shownAtFirst && (
            <Button size="sm" variant="ghost" onClick={() => setAll(!all)}>
              {all ? 'Show the largest' : `Show ${countOf(items.length, 'cause')}`}
            </Button>
          )}
        </div>
      )}
    </>
  );
}

/** A placeholder as tall as the causes will probably be, so that the rows below do not jump when they load. */
function ExpectedCauses({ listing }: { listing: Listing }): ReactNode {
  const { data } = useApi('listMessages', listing.matching, { enabled: false });
  const expected = new Set(data?.items.map(({ errorLine }) => errorLine?.replace(varyingWord, ''))).size;
  return (
    <div role="status" aria-label="Loading" className="divide-y motion-safe:animate-pulse">
      {Array.from({ length: Math.min(Math.max(expected, 1), shownAtFirst) }, (_, row) => (
        <div key={row} className="box-content flex h-16 items-center px-4 max-md:h-33">
          <div className="h-4 w-2/3 rounded bg-line/70" />
        </div>
      ))}
      {expected > shownAtFirst && <div className="box-content h-10 max-md:h-14" />}
    </div>
  );
}

export function CauseList({ listing, causes, onReadAgain }: CauseListProps): ReactNode {
  const { data, error } = causes;
  // Nothing is shown here, because the message list already says that it is empty or that the filter is invalid.
  if (data?.rows === 0 || error?.code === 'invalid-input') return null;
  const actions = data && (
    <>
      <span className="text-xs text-muted">
        Read <Time value={data.at} />
      </span>
      <Button
        size="sm"
        variant="ghost"
        icon={RefreshCw}
        aria-label="Read the causes again"
        busy={causes.isPlaceholderData}
        onClick={onReadAgain}
      />
    </>
  );
  return (
    <Card title="Causes" actions={actions} flush>
      <Loaded query={causes} loading={<ExpectedCauses listing={listing} />}>
        {(read) => <CauseRows listing={listing} causes={read} />}
      </Loaded>
    </Card>
  );
}
