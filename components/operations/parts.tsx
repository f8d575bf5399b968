import { type ReactNode, useState } from 'react';
import { Badge } from '@/components/ui/badge';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { Link } from '@/components/ui/link';
import { Notice } from '@/components/ui/notice';
import { Table, Td, Th, Tr } from '@/components/ui/table';
import { kindTraits } from '@/contract/kinds';
import { type Operation, type Part, resultLabels } from '@/contract/operation';
import { formatCount } from '@/contract/quantities';
import { countOf } from '@/contract/wording';
import { resultLooks, statusLooks } from './status-badge';
import { StatusReason } from './status-reason';

const shownAtFirst = 10;

const hasTrouble = ({ statusReason, undelivered, counts }: Part): boolean =>
  statusReason !== null || undelivered + counts.unknown > 0;

function PartBadge({ isLeftOut, status, result }: Part): ReactNode {
  if (isLeftOut) return <Badge tone="warn">Left out</Badge>;
  if (result && status === 'completed') return <Badge {...resultLooks[result]}>{resultLabels[result]}</Badge>;
  const { label, ...look } = statusLooks[status];
  return <Badge {...look}>{label}</Badge>;
}

/** An operation on a group, member by member: those in trouble first, and then the largest. */
export function Parts({ operation }: { operation: Operation }): ReactNode {
  const [showsAll, setShowsAll] = useState(false);
  const { members = [], status, startedAt, kind } = operation;
  const parts = members
    .filter(({ counts, isLeftOut }) => isLeftOut || counts.selected > 0)
    .sort((a, b) => Number(hasTrouble(b)) - Number(hasTrouble(a)) || b.counts.selected - a.counts.selected);
  if (status === 'previewing' || parts.length === 0) return null;

  const showsDelivery = startedAt && kindTraits[kind].followsDelivery;
  const withRows = countOf(parts.filter(({ isLeftOut }) => !isLeftOut).length, 'member');
  const head = (
    <>
      <Th>Member</Th>
      <Th>Status</Th>
      <Th numeric>Selected</Th>
      {startedAt && (
        <Th numeric wide>
          Applied
        </Th>
      )}
      {showsDelivery && (
        <Th numeric wide>
          Delivered
        </Th>
      )}
    </>
  );
  return (
    <Card title="Members" description={`The selected rows are in ${withRows}`} flush>
      <Table label="Members" head={head}>
        {(showsAll ? parts : parts.slice(0, shownAtFirst)).map((part) => (
          <Tr key={part.id}>
            <Td>
              <Link href={`/operations/${part.id}`} className="link font-medium">
                {part.member}
              </Link>
            </Td>
            <Td className="w-full">
              <PartBadge {...part} />
              {part.statusReason && (
                <p className="mt-0.5 text-xs wrap-anywhere text-muted">
                  <StatusReason text={part.statusReason} />
                </p>
              )}
            </Td>
            <Td numeric>{part.isLeftOut ? 'unknown' : formatCount(part.counts.selected)}</Td>
            {startedAt && (
              <Td numeric wide>
                {formatCount(part.counts.applied)}
              </Td>
            )}
            {showsDelivery && (
              <Td numeric wide>
                {formatCount(part.delivered)}
              </Td>
            )}
          </Tr>
        ))}
      </Table>
      {!showsAll && parts.length > shownAtFirst && (
        <div className="border-t px-4 py-2">
          <Button size="sm" variant="ghost" onClick={() => setShowsAll(true)}>
            Show {countOf(parts.length - shownAtFirst, 'more member')}
          </Button>
        </div>
      )}
    </Card>
  );
}

export function PartNotice({ operation: { partOf } }: { operation: Operation }): ReactNode {
  if (!partOf) return null;
  return (
    <Notice tone="neutral">
      This is one member’s part of{' '}
      <Link href={`/operations/${partOf}`} className="link underline">
        an operation on its group
      </Link>
      , which is approved, paced and paused as a whole.
    </Notice>
  );
}

export function describeDryRun({ members }: Operation): string {
  if (!members) return 'Reading the source. Nothing is changed.';
  const read = members.filter(({ status }) => status !== 'previewing').length;
  return `${formatCount(read)} of ${countOf(members.length, 'member')} read. Nothing is changed.`;
}
