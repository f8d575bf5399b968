import { type ReactNode, useState } from 'react';
import { useApi } from '@/components/api/hooks';
import { Button } from '@/components/ui/button';
import { Notice } from '@/components/ui/notice';
import type { MessagePage } from '@/contract/api/messages';
import type { Figure } from '@/contract/figure';
import { fieldsIn } from '@/contract/filter/typed-filter';
import { describeUnfinished } from '@/contract/member-names';
import { formatCount } from '@/contract/quantities';
import { countOf } from '@/contract/wording';
import type { Listing } from './use-listing';

export function UnfinishedNotice({ listing, page }: { listing: Listing; page: MessagePage }): ReactNode {
  const { searched, nextCursor, unfinished = [] } = page;
  if (!searched && unfinished.length === 0) return null;
  const action = searched && (
    <Button size="sm" onClick={() => listing.turnTo(nextCursor)}>
      Keep searching
    </Button>
  );
  if (!searched || unfinished.length > 0)
    return (
      <Notice tone="warn" role="status" title="Rows of some members may be missing" action={action}>
        {unfinished.map(describeUnfinished).join(' ')}
      </Notice>
    );
  return (
    <Notice tone="warn" role="status" title="The search is not finished" action={action}>
      Time ran out{' '}
      {searched.upTo === null
        ? 'before any row was searched'
        : `after ${countOf(searched.rows, 'row')}, at id ${searched.upTo}`}
      . Rows further on may match.
    </Notice>
  );
}

interface ChangeProps {
  page: MessagePage;
  /** Whether the page has every row that matched. */
  isWhole: boolean;
  count: Figure | undefined;
  onRefresh: () => void;
}

/** For a list that holds still while its count goes on being read. Give it the page's time as its key. */
export function ChangeNotice({ page, isWhole, count, onRefresh }: ChangeProps): ReactNode {
  const now = count?.quality === 'exact' ? (count.value ?? undefined) : undefined;
  const [first, setFirst] = useState<number>();
  if (first === undefined && now !== undefined) setFirst(now);
  const then = isWhole ? page.items.length : first;
  if (now === undefined || then === undefined || now === then || (count?.at ?? '') <= page.at) return null;
  const change = Math.abs(now - then);
  const action = (
    <Button size="sm" onClick={onRefresh}>
      Refresh the list
    </Button>
  );
  return (
    <Notice tone="info" role="status" action={action}>
      <p>
        {now > then
          ? `${countOf(change, 'new message')} since this list was read.`
          : `${formatCount(change)} fewer than when this list was read.`}
      </p>
    </Notice>
  );
}

function InvalidIn({ listing, field }: { listing: Listing; field: string }): ReactNode {
  const { name, state } = listing.matching;
  const q = `invalid:${field}`;
  const { data } = useApi('countMessages', { name, state, q }, { refetchOnWindowFocus: false });
  if (!data || data.value === 0) return null;
  const action = (
    <Button size="sm" onClick={() => listing.show({ q, cause: null })}>
      List them
    </Button>
  );
  return (
    <Notice tone="warn" role="status" action={action}>
      <p>
        {data.value === null
          ? `A message with invalid JSON in its ${field} cannot be searched. Counting whether there are any takes too long.`
          : `The ${field} could not be searched in ${data.quality === 'exact' ? '' : 'at least '}${countOf(data.value, 'message')} with invalid JSON.`}
      </p>
    </Notice>
  );
}

/** A path matches nothing in a row whose JSON is malformed, so the list says how many there are. */
export function InvalidJsonNotices({ listing }: { listing: Listing }): ReactNode {
  return fieldsIn(listing.matching.q ?? '')
    .filter((field) => field === 'payload' || field === 'headers')
    .map((field) => <InvalidIn key={field} listing={listing} field={field} />);
}
