import type { Preview } from '@/contract/operation';
import type { Context } from '@/core/context';
import { expiryOf } from '@/core/operations/approval-rules';
import {
  auditOperation,
  type OperationChanges,
  type StoredOperation,
} from '@/core/operations/stored-operation';
import { submitPolicyRun } from '@/core/operations/submit-policy-run';
import { changeStatus } from '@/core/operations/transitions';

/** Call it with the operation locked. */
export async function finishDryRun(
  context: Context,
  operation: StoredOperation,
  found: OperationChanges & { selected: number; preview: Preview },
): Promise<void> {
  // Its parent has the pace, the canary, the expiry and the audit entry.
  if (operation.parentId) return changeStatus(context, operation, 'finishDryRun', found);

  const { selected, preview } = found;
  const { rowsPerSecond, canary } = preview.suggestedPace;
  const previewed = {
    ...found,
    rowsPerSecond,
    canary: found.canary ?? canary,
    expiresAt: expiryOf(context, operation),
  };
  await changeStatus(context, operation, 'finishDryRun', previewed);
  const detail = {
    selected,
    quality: preview.quality,
    cutoff: preview.cutoff,
    warnings: preview.warnings.map(({ code }) => code),
  };
  await auditOperation(context, operation, { action: 'operation.previewed', detail });
  if (operation.policyHash !== null)
    await submitPolicyRun(context, { ...operation, ...previewed, status: 'previewed' });
}
