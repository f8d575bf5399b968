import type { Command } from 'commander';
import { withStore } from '@/cli/with-store';
import { countOf } from '@/contract/wording';
import { verifyAudit } from '@/core/audit/verify-audit';

export function addAuditCommands(program: Command): void {
  program
    .command('audit')
    .description('work with the audit log')
    .command('verify')
    .description('check the audit chain; exit 1 and name the first broken entry')
    .option('--json', 'print the result as JSON')
    .action(({ json }: { json?: boolean }, command: Command) =>
      withStore(command, async (context) => {
        const result = await verifyAudit(context, {});
        const { entries, broken } = result;
        const sentence = broken
          ? `Audit entry ${broken.sequence} ${broken.problem}.`
          : `The audit chain is intact: ${countOf(entries, 'entry', 'entries')}.`;
        console.log(json ? JSON.stringify(result) : sentence);
        if (broken) process.exitCode = 1;
      }),
    );
}
