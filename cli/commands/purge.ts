import type { Command } from 'commander';
import { progressBar } from '@/cli/progress-bar';
import { stopSignal } from '@/cli/stop-signal';
import { withStore } from '@/cli/with-store';
import type { OperationSummary } from '@/contract/operation';
import { stateLabels } from '@/contract/states';
import { countOf } from '@/contract/wording';
import type { Context } from '@/core/context';
import { runPolicyNow } from '@/core/retention/run-policy-now';

const exitCodes = { completed: 0, failed: 1, needsPerson: 2, resting: 3 };

function sentenceOn(
  { publicUrl }: Context,
  { id, state, status, statusReason, counts }: OperationSummary,
): string {
  const purged = `Purged ${counts.applied.toLocaleString('en-US')} of ${countOf(counts.selected, `${stateLabels[state]} row`)}.`;
  return status === 'completed'
    ? purged
    : `${purged} ${statusReason ?? 'It was interrupted.'} ${publicUrl}/operations/${id}`;
}

async function runPolicy(context: Context, source: string, json?: boolean): Promise<void> {
  const stopping = new AbortController();
  void stopSignal().then(() => stopping.abort());
  const bar = progressBar('rows');
  const result = await runPolicyNow(context, source, stopping.signal, ({ counts }) =>
    bar.update(counts.applied, counts.selected),
  );
  bar.clear();
  const sentences = [
    ...result.operations.map((operation) => sentenceOn(context, operation)),
    result.message,
  ].filter(Boolean);
  console.log(json ? JSON.stringify(result) : sentences.join('\n'));
  process.exitCode = exitCodes[result.outcome];
}

export function addPurgeCommands(program: Command): void {
  program
    .command('purge')
    .description('work with retention policies')
    .command('run')
    .argument('<source>', 'the source whose policy to run')
    .description("run a source's approved retention policy once")
    .option('--json', 'print the result as JSON')
    .addHelpText(
      'after',
      "\nExit codes: 0 completed, 1 failed, 2 waiting for a person, 3 outside the policy's window.",
    )
    .action((source: string, { json }: { json?: boolean }, command: Command) =>
      withStore(command, (context) => runPolicy(context, source, json)),
    );
}
