import { isDeepStrictEqual } from 'node:util';
import type { ChangeSummary } from '@/contract/change-summary';
import type { Incarnation } from '@/contract/incarnation';
import { kindTraits } from '@/contract/kinds';
import { type Context, inTransaction } from '@/core/context';
import { holdLease } from '@/core/leases';
import { doneCount, lockProgress, type StoredOperation } from '@/core/operations/stored-operation';
import { lockHolds, type StoredHold } from '@/core/protection/holds';
import type { Source } from '@/core/sources/source';
import type { Slicing } from '@/outbox/batches';
import { findUnconfirmedBatch } from './batch-records';

/** What the runner read before one step of an operation. The step is recorded only if all of it is still true. */
export interface Step {
  operation: StoredOperation & { changeSummary: ChangeSummary; incarnation: Incarnation };
  source: Source;
  holds: StoredHold[];
  /** How its batch spares the server, if the run is holding back. */
  slicing?: Slicing;
}

/** The batch was worked out from a state that has since changed, and is rolled back. */
export class StaleStep extends Error {}

/** Whoever has the lease of an operation on a group runs all its parts. */
export const leaseOf = (operationId: string): string => `operation ${operationId}`;

/** Runs `work` in a store transaction, unless someone has paused, ended or advanced the operation since the step began. */
export function inStep<T>(
  outer: Context,
  { operation, holds }: Step,
  work: (context: Context, current: StoredOperation) => Promise<T>,
): Promise<T> {
  return inTransaction(outer, async (context) => {
    const current = await lockProgress(context, operation);
    const isCurrent =
      current.status === 'running' &&
      doneCount(current) === doneCount(operation) &&
      isDeepStrictEqual(current.sweep, operation.sweep) &&
      (await holdLease(context, leaseOf(operation.parentId ?? operation.id))) &&
      !(await findUnconfirmedBatch(context, operation)) &&
      (!kindTraits[operation.kind].respectsHolds ||
        isDeepStrictEqual(await lockHolds(context, operation.sourceId), holds));
    if (!isCurrent) throw new StaleStep();
    return work(context, current);
  });
}
