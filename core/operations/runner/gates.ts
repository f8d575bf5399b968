import type { Context } from '@/core/context';
import type { Step } from '@/core/operations/batches/step';
import type { Gate } from '@/core/operations/kinds/kind';
import { kinds } from '@/core/operations/kinds/kinds';
import { doneCount } from '@/core/operations/stored-operation';
import { largestBatchAt, type Progress } from './progress';

const mostFailuresInARow = 100;

export async function readGate(context: Context, step: Step, progress: Progress): Promise<Gate> {
  const { kind, selected, rowsPerSecond } = step.operation;
  if (progress.failuresInARow >= mostFailuresInARow)
    return {
      stop: 'rowErrors',
      reason: `${mostFailuresInARow} rows in a row were skipped for an error. The receipt shows it.`,
    };
  if (progress.allowance === 0) return { wait: 'Waiting for the canary of the group.' };
  const gate = await kinds[kind].gate(context, step, progress);
  if (!('most' in gate)) return gate;
  // While a sweep goes through the table, a batch's size is in keys, of which few may be rows to delete.
  const left =
    step.operation.sweep?.cursor === step.operation.sweep?.lastId
      ? selected - doneCount(step.operation)
      : Infinity;
  return {
    most: Math.min(
      gate.most,
      progress.size,
      progress.allowance ?? Infinity,
      left,
      largestBatchAt(rowsPerSecond),
    ),
  };
}
