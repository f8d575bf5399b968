import { and, eq, inArray } from 'drizzle-orm';
import type { OperationStatus } from '@/contract/operation';
import type { Context } from '@/core/context';
import { operations } from '@/db/schema/operations';
import type { OperationChanges, StoredOperation } from './stored-operation';

export const unstartedStatuses: OperationStatus[] = ['previewing', 'previewed', 'awaitingApproval'];
/** Requested, and not over. */
export const openStatuses: OperationStatus[] = ['awaitingApproval', 'running', 'paused'];
export const unendedStatuses: OperationStatus[] = [...unstartedStatuses, 'running', 'paused'];

interface Transition {
  from: OperationStatus[];
  to: OperationStatus;
  /** What else always changes with it. */
  sets?: OperationChanges;
}

const runs = { statusReason: null, needsRunner: true, expiresAt: null };
// The runner still has to settle a last batch, or to delete the frozen rows of an operation that never ran.
const ends = { failing: false, needsRunner: true, expiresAt: null };

/** Every way in which a status can change. An operation is created as `previewing`. */
export const transitions = {
  finishDryRun: { from: ['previewing'], to: 'previewed', sets: { needsRunner: false } },
  awaitApproval: { from: ['previewed'], to: 'awaitingApproval' },
  run: { from: ['previewed', 'awaitingApproval'], to: 'running', sets: runs },
  pause: { from: ['running'], to: 'paused', sets: { failing: false } },
  resume: { from: ['paused'], to: 'running', sets: runs },
  complete: { from: ['running'], to: 'completed', sets: ends },
  reject: { from: ['awaitingApproval'], to: 'rejected', sets: ends },
  expire: { from: unstartedStatuses, to: 'expired', sets: ends },
  cancel: { from: unendedStatuses, to: 'cancelled', sets: ends },
  fail: { from: ['previewing', 'running', 'paused'], to: 'failed', sets: ends },
} satisfies Record<string, Transition>;

/** The only place that writes a status. Call it with the operation locked. */
export async function changeStatus(
  { store }: Context,
  { id }: StoredOperation,
  name: keyof typeof transitions,
  changes: OperationChanges = {},
): Promise<void> {
  const { from, to, sets }: Transition = transitions[name];
  const changed = await store
    .update(operations)
    .set({ ...sets, ...changes, status: to })
    .where(and(eq(operations.id, id), inArray(operations.status, from)))
    .returning({ id: operations.id });
  if (changed.length === 0)
    throw new Error(`The status of operation ${id} does not allow the transition ${name}.`);
}
