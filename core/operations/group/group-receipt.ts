import { joinMemberId } from '@/contract/member-id';
import { outcomes, type Receipt } from '@/contract/receipt';
import { type Context, inTransaction } from '@/core/context';
import { readLaterOperations } from '@/core/operations/outcomes/take-rows';
import {
  mostDetails,
  mostExamples,
  otherDetails,
  sumStoredRows,
  type Totals,
} from '@/core/operations/receipt/sum-outcomes';
import { resultOf } from '@/core/operations/result';
import type { StoredOperation } from '@/core/operations/stored-operation';
import { readSlimParts } from './describe-parts';
import { memberOf } from './parts';
import { lockAndSum } from './sum-parts';

type Detail = Receipt['outcomes'][number]['details'][number];
interface MemberTotals extends Totals {
  member: string;
}

function mergeDetails(details: Detail[]): Detail[] {
  const merged = new Map<string, Detail>();
  for (const { label, count, exampleIds } of details) {
    const before = merged.get(label) ?? { count: 0, exampleIds: [] };
    merged.set(label, {
      label,
      count: before.count + count,
      exampleIds: [...before.exampleIds, ...exampleIds].slice(0, mostExamples),
    });
  }
  const sorted = [...merged.values()].sort(
    (a, b) => Number(a.label === otherDetails) - Number(b.label === otherDetails) || b.count - a.count,
  );
  const rest = sorted.splice(mostDetails).reduce((sum, { count }) => sum + count, 0);
  return rest > 0 ? [...sorted, { label: otherDetails, count: rest, exampleIds: [] }] : sorted;
}

function mergeOutcomes(all: MemberTotals[]): Receipt['outcomes'] {
  return outcomes.flatMap((outcome) => {
    const lines = all.flatMap(({ member, outcomes: own }) =>
      own.filter((line) => line.outcome === outcome).map((line) => ({ member, ...line })),
    );
    const details = lines.flatMap(({ member, details: own }) =>
      own.map((detail) => ({
        ...detail,
        exampleIds: detail.exampleIds.map((id) => joinMemberId(member, id)),
      })),
    );
    const count = lines.reduce((sum, line) => sum + line.count, 0);
    return count > 0 ? [{ outcome, count, details: mergeDetails(details) }] : [];
  });
}

/** A sum is not known while one member's inbox has not answered. */
function mergeInboxes<Count extends number | null>(
  lines: { inbox: string; count: Count }[],
): { inbox: string; count: Count }[] {
  const sums = new Map<string, number | null>();
  for (const { inbox, count } of lines) {
    const before = sums.has(inbox) ? sums.get(inbox) : 0;
    sums.set(inbox, count === null || typeof before !== 'number' ? null : before + count);
  }
  return [...sums].map(([inbox, count]) => ({ inbox, count: count as Count }));
}

/** From the store alone, so that a member which is down does not hold it up. The runner keeps the outcomes fresh. */
export async function readGroupReceipt(outer: Context, { id }: StoredOperation): Promise<Receipt> {
  const parent = await inTransaction(outer, (context) => lockAndSum(context, id));
  const parts = (await readSlimParts(outer, parent)).filter((part) => part.isIncluded && part.selected > 0);
  const all = [];
  for (const part of parts)
    all.push({
      part,
      member: memberOf(parent, part),
      ...(part.totals ?? (await sumStoredRows(outer, part))),
    });
  const followed = parts.filter(({ followAt }) => followAt !== null);
  const [oldest] = followed
    .flatMap(({ followedAt, startedAt }) => (followedAt ?? startedAt)?.toISOString() ?? [])
    .sort();
  return {
    at: oldest ?? outer.now().toISOString(),
    result: resultOf(parent),
    reading: followed.length > 0 || !parent.finishedAt ? 'following' : 'final',
    problem: null,
    outcomes: mergeOutcomes(all),
    consumed: mergeInboxes(all.flatMap(({ consumed }) => consumed)),
    lacking: mergeInboxes(all.flatMap(({ lacking }) => lacking)),
    members: all.map(({ part, member, outcomes: own }) => ({
      member,
      operation: part.id,
      result: resultOf(part),
      outcomes: own.map(({ outcome, count }) => ({ outcome, count })),
    })),
    certificate: parent.erasure?.certificate,
    later: await readLaterOperations(outer, parent),
    newlyMatching: null,
  };
}
