import { ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { StateMark } from '@/components/ui/badge';
import { Link } from '@/components/ui/link';
import type { Tone } from '@/components/ui/tone';
import { memberNames } from '@/contract/member-names';
import type { OperationSummary } from '@/contract/operation';
import { countOf } from '@/contract/wording';

interface Need {
  is(operation: OperationSummary): boolean;
  tone: Tone;
  words: [one: string, many: string];
  query?: string;
}

/** An operation counts under the first that fits. */
const needs: Need[] = [
  {
    is: ({ status }) => status === 'paused',
    tone: 'warn',
    words: ['run is paused', 'runs are paused'],
    query: '&status=paused',
  },
  {
    is: ({ status }) => status === 'awaitingApproval',
    tone: 'warn',
    words: ['request waits for your approval', 'requests wait for your approval'],
    query: '&status=awaitingApproval',
  },
  {
    is: ({ brokenGlass }) => !!brokenGlass && !brokenGlass.review,
    tone: 'bad',
    words: ['use of broken glass needs a review', 'uses of broken glass need a review'],
  },
  {
    is: () => true,
    tone: 'bad',
    words: ['operation did not work or was rejected', 'operations did not work or were rejected'],
  },
];

/** A line for each thing that operations wait for. With `hasMore`, these are only the newest. */
export function AttentionSummary({
  operations,
  hasMore,
}: {
  operations: OperationSummary[];
  hasMore: boolean;
}): ReactNode {
  return needs.map((need) => {
    const alike = operations.filter((operation) => needs.find(({ is }) => is(operation)) === need);
    const [only] = alike;
    if (!only) return null;
    const href =
      alike.length === 1 && !hasMore
        ? `/operations/${only.id}`
        : `/operations?view=attention${need.query ?? ''}`;
    return (
      <li key={need.words[0]}>
        <Link href={href} className="flex items-center gap-2.5 px-4 py-2.5 -outline-offset-2 hover:bg-canvas">
          <span aria-hidden>
            <StateMark tone={need.tone} label="" />
          </span>
          <span className="font-medium md:shrink-0">
            {hasMore && 'At least '}
            {countOf(alike.length, ...need.words)}
          </span>
          <span className="truncate text-muted max-md:hidden">
            in {memberNames([...new Set(alike.map(({ source }) => source))])}
          </span>
          <ChevronRight aria-hidden className="ml-auto size-4 shrink-0 text-muted" />
        </Link>
      </li>
    );
  });
}
