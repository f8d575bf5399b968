import { ConsoleError } from '@/contract/errors';
import type { Decision, Operation } from '@/contract/operation';
import { actorName, type Context, inTransaction } from '@/core/context';
import { describeOperation } from '@/core/operations/describe-operation';
import { endIfVoid } from '@/core/operations/end-operation';
import { loadOperation, lockOperation, type StoredOperation } from '@/core/operations/stored-operation';
import { whyNotRunnable } from '@/core/operations/why-void';
import { personRefusal, roleRefusal, statusRefusal } from './refusals';

const leadsToRun: Decision[] = ['submit', 'approve', 'breakGlass', 'resume'];

/** Runs `change` in a transaction, with the operation locked, if its status and the caller allow the decision. */
export async function decide(
  outer: Context,
  id: string,
  decision: Decision,
  change: (context: Context, operation: StoredOperation) => Promise<void>,
): Promise<Operation> {
  // In a transaction of its own, so that a refusal of the decision does not roll the expiry back.
  await endIfVoid(outer, id);
  await inTransaction(outer, async (context) => {
    const operation = await lockOperation(context, id);
    const refusal =
      roleRefusal(context, decision, operation) ??
      statusRefusal(decision, operation) ??
      personRefusal(context, decision, operation);
    if (refusal) throw refusal;
    const why = leadsToRun.includes(decision) && whyNotRunnable(context, operation);
    if (why)
      throw new ConsoleError(
        'conflict',
        `${why} Another replica still had the earlier config a moment ago. Use that one, or make a new dry run.`,
      );
    await change(context, operation);
  });
  const decided = await loadOperation(outer, id);
  if (decided.needsRunner) outer.runnerWakeUps.emit('wake');
  return describeOperation(outer, decided);
}

/** A status reason such as "Paused by a@example.com: the broker is down". */
export function decidedBy({ actor }: Context, verb: string, reason?: string): string {
  return `${verb} by ${actorName(actor)}${reason ? `: ${reason}` : '.'}`;
}
