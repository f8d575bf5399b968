import type { ReactNode } from 'react';
import { Card } from '@/components/ui/card';
import { Fact } from '@/components/ui/facts';
import { Link } from '@/components/ui/link';
import type { PatchStep } from '@/contract/content-change';
import { sourcePath } from '@/contract/health';
import type { Operation } from '@/contract/operation';
import { formatCount } from '@/contract/quantities';
import { Diffs } from './diffs';

function describeStep({ op, path, from, value }: PatchStep): string {
  if (from !== undefined) return `${op} ${from} to ${path}`;
  return value === undefined ? `${op} ${path}` : `${op} ${path}: ${value}`;
}

function Steps({ label, steps }: { label: string; steps: PatchStep[] }): ReactNode {
  if (steps.length === 0) return null;
  return (
    <Fact label={label}>
      {steps.map((step, index) => (
        <code key={index} className="block text-xs/5">
          {describeStep(step)}
        </code>
      ))}
    </Fact>
  );
}

/** For a list of `Facts`. */
export function ChangeFacts({ change }: { change: NonNullable<Operation['change']> }): ReactNode {
  return (
    <>
      {change.replacesPayload && <Fact label="Payload">Replaced as a whole</Fact>}
      <Steps label="Patch" steps={change.patch} />
      <Steps label="Patch of headers" steps={change.headers} />
    </>
  );
}

/** It stands above the decision, so that an approver on a phone sees it first. */
export function FirstDiff({ operation: { preview, counts } }: { operation: Operation }): ReactNode {
  const [first] = preview?.samples ?? [];
  if (!first?.diffs) return null;
  return (
    <Card
      title="The change"
      description={counts.selected > 1 && `In the first of ${formatCount(counts.selected)} rows`}
    >
      <div className="-mt-2">
        <Diffs diffs={first.diffs} />
      </div>
    </Card>
  );
}

export function Misfits({ operation: { source, state, preview } }: { operation: Operation }): ReactNode {
  const { misfits = [], leftOut = [] } = preview ?? {};
  if (misfits.length === 0) return null;
  const total = leftOut.reduce((sum, { count }) => sum + count, 0);
  return (
    <Card
      title="Rows that it does not fit"
      description={
        total > misfits.length
          ? `The first ${misfits.length} of ${formatCount(total)} that are left out`
          : 'These are left out'
      }
      flush
    >
      <ul tabIndex={0} className="max-h-60 divide-y overflow-y-auto -outline-offset-2">
        {misfits.map(({ id, reason }) => (
          <li key={id} className="flex flex-wrap items-baseline gap-x-3 px-4 py-1.5 wrap-anywhere">
            <Link
              href={sourcePath(source, `/messages?${new URLSearchParams({ state, message: id })}`)}
              className="link min-w-6 py-1 font-mono text-xs"
            >
              {id}
            </Link>
            {reason}
          </li>
        ))}
      </ul>
    </Card>
  );
}
