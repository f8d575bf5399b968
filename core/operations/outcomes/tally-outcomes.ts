import { and, count, desc, eq } from 'drizzle-orm';
import { type Outcome, outcomes } from '@/contract/receipt';
import { countOf } from '@/contract/wording';
import type { Context } from '@/core/context';
import type { StoredOperation } from '@/core/operations/stored-operation';
import { operationRows } from '@/db/schema/operations';
import { ofOperationOrParts } from '@/core/operations/group/parts';

const { status, outcome, outcomeDetail } = operationRows;

export interface OutcomeTally {
  rows: number;
  waiting: number;
  dead: number;
  /** Neither delivered nor dead, and no longer waiting. */
  lost: number;
  cause?: string;
}

/** The stored outcomes of all applied rows, in a group those of all parts. */
export async function tallyOutcomes({ store }: Context, operation: StoredOperation): Promise<OutcomeTally> {
  const groups = await store
    .select({ outcome, detail: outcomeDetail, rows: count() })
    .from(operationRows)
    .where(and(ofOperationOrParts(operation), eq(status, 'applied')))
    .groupBy(outcome, outcomeDetail)
    .orderBy(desc(count()));
  const sumOf = (...wanted: (Outcome | null)[]): number =>
    groups.reduce((sum, group) => sum + (wanted.includes(group.outcome) ? group.rows : 0), 0);
  return {
    rows: sumOf(null, ...outcomes),
    waiting: sumOf(null),
    dead: sumOf('deadAgain'),
    lost: sumOf('gone', 'recalled', 'waiting'),
    cause: groups.find((group) => group.outcome === 'deadAgain')?.detail ?? undefined,
  };
}

export function describeFailedCanary({ rows, dead, lost, cause }: OutcomeTally): {
  reason: string;
  cause?: string;
} {
  const of = `of ${countOf(rows, 'canary row')}`;
  const sentences = [
    dead > 0 && `${dead} ${of} died again.`,
    lost > 0 && `${lost} ${of} went without a sign of delivery.`,
  ];
  return { reason: sentences.filter(Boolean).join(' '), cause };
}

/** What an operation's result is worked out from. */
export async function countOutcomes(
  context: Context,
  operation: StoredOperation,
): Promise<Pick<StoredOperation, 'delivered' | 'undelivered'>> {
  const { rows, waiting, dead, lost } = await tallyOutcomes(context, operation);
  return { delivered: rows - waiting - dead - lost, undelivered: dead + lost };
}
