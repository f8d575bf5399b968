import { and, eq, inArray, type SQL } from 'drizzle-orm';
import type { OperationStatus } from '@/contract/operation';
import type { Context } from '@/core/context';
import { operations } from '@/db/schema/operations';
import { type OperationChanges, shareWithParts, type StoredOperation } from './stored-operation';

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

type TransitionName = keyof typeof transitions;

/** Changes the status of those parts that it can. Call it with their parent locked. */
export async function changeStatusOfParts(
  { store }: Context,
  parent: StoredOperation,
  name: TransitionName,
  changes: OperationChanges = {},
  condition?: SQL,
): Promise<void> {
  const { from, to, sets }: Transition = transitions[name];
  await store
    .update(operations)
    .set({ ...sets, ...changes, status: to })
    .where(and(eq(operations.parentId, parent.id), inArray(operations.status, from), condition));
}

const passedToParts: TransitionName[] = ['awaitApproval', 'run', 'pause', 'resume'];

/** No other file writes a status. Call it with the operation locked. */
export async function changeStatus(
  context: Context,
  operation: StoredOperation,
  name: TransitionName,
  changes: OperationChanges = {},
): Promise<void> {
  const { id, hasParts } = operation;
  const { from, to, sets }: Transition = transitions[name];
  const changed = await context.store
    .update(operations)
    .set({ ...sets, ...changes, status: to })
    .where(and(eq(operations.id, id), inArray(operations.status, from)))
    .returning({ id: operations.id });
  if (changed.length === 0)
    throw new Error(`The status of operation ${id} does not allow the transition ${name}.`);
  await shareWithParts(context, operation, changes);
  if (hasParts && passedToParts.includes(name))
    await changeStatusOfParts(context, operation, name, { statusReason: null });
}
