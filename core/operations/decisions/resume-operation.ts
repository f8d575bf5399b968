import { operationEndpoints } from '@/contract/api/operations';
import { defineAction } from '@/core/action';
import {
  auditOperation,
  doneCount,
  type OperationChanges,
  type StoredOperation,
} from '@/core/operations/stored-operation';
import { changeStatus } from '@/core/operations/transitions';
import { decide } from './decide';
import { eq, sql } from 'drizzle-orm';
import type { Context } from '@/core/context';
import { partsOf } from '@/core/operations/group/parts';
import { operations } from '@/db/schema/operations';

/** Whoever resumes has seen why it paused, so those rows do not pause it again. Later ones can. */
function acceptedBy(operation: StoredOperation): OperationChanges {
  const { pausedItself, stop, canaryPassed, applied, canary } = operation;
  if (!pausedItself || stop === 'sourceEvent' || stop === 'storeRestored') return {};
  // The first release recorded no stop.
  const overridesCanary = stop === 'canary' || (stop === null && applied >= canary);
  // The rows of a group are in no order, so it counts those that had not got through.
  const acceptedThrough = operation.hasParts ? operation.undelivered : doneCount(operation);
  return { canaryPassed: canaryPassed || overridesCanary, acceptedThrough };
}

async function clearStopsOfParts({ store }: Context, parent: StoredOperation): Promise<void> {
  const { applied, skipped, unknown, stop } = operations;
  const isAccepted =
    'acceptedThrough' in acceptedBy(parent) ? sql`true` : sql`${stop} in ('deadAgain', 'rowErrors')`;
  const acceptedThrough = sql`case when ${isAccepted} then ${applied} + ${skipped} + ${unknown} else ${operations.acceptedThrough} end`;
  await store
    .update(operations)
    .set({ pausedItself: false, stop: null, acceptedThrough })
    .where(partsOf(parent, eq(operations.status, 'paused')));
}

export const resumeOperation = defineAction(operationEndpoints.resumeOperation, (outer, { id, reason }) =>
  decide(outer, id, 'resume', async (context, operation) => {
    const { pausedItself, stop } = operation;
    if (operation.hasParts) await clearStopsOfParts(context, operation);
    await changeStatus(context, operation, 'resume', {
      pausedItself: false,
      stop: null,
      ...acceptedBy(operation),
    });
    await auditOperation(context, operation, {
      action: 'operation.resumed',
      reason,
      detail: { pausedItself, stop: stop ?? undefined },
    });
  }),
);
