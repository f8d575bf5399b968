import type { Stop } from '@/contract/operation';
import type { Context } from '@/core/context';
import { endOperation } from './end-operation';
import { auditOperation, isAutoReplay, type StoredOperation, updateOperation } from './stored-operation';
import { changeStatus } from './transitions';

/** `cause` comes from a row's error, so it is shown and not audited. */
export function stopReason(reason: string, cause?: string): string {
  return cause === undefined ? reason : `${reason} The most common cause: ${cause}`;
}

/** Pauses a run until a person has looked, or gives one that is paused a new reason. Call it with the operation locked. */
export async function stopRun(
  context: Context,
  operation: StoredOperation,
  stop: Stop,
  reason: string,
  cause?: string,
): Promise<void> {
  const stopped = { stop, statusReason: stopReason(reason, cause), pausedItself: true };
  if (operation.status === 'paused') return updateOperation(context, operation, stopped);
  // Its rule backs off and tries again, so nobody has to look.
  if (isAutoReplay(operation) && (stop === 'canary' || stop === 'deadAgain')) {
    await updateOperation(context, operation, { stop });
    return endOperation(context, operation, 'cancel', stopped.statusReason, reason);
  }
  await changeStatus(context, operation, 'pause', stopped);
  await auditOperation(context, operation, {
    action: 'operation.paused',
    reason,
    detail: { pausedItself: true, stop },
  });
}
