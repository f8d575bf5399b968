import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { type Command, Option } from 'commander';
import { progressBar } from '@/cli/progress-bar';
import { withStore } from '@/cli/with-store';
import type { auditEndpoints, AuditVerification } from '@/contract/api/audit';
import type { InputOf } from '@/contract/api/endpoint';
import { countOf } from '@/contract/wording';
import { exportAudit } from '@/core/audit/export-audit';
import { verifyAudit } from '@/core/audit/verify-audit';

function describe({ entries, head, broken }: AuditVerification): string {
  if (broken) return `Audit entry ${broken.sequence} ${broken.problem}.`;
  return `The audit chain is intact: ${countOf(entries, 'entry', 'entries')}.${head ? `\nHead: ${head}` : ''}`;
}

export function addAuditCommands(program: Command): void {
  const audit = program.command('audit').description('verify or export the audit log');
  audit
    .command('verify')
    .description('check the audit chain; exit 1 and name the first broken entry')
    .option(
      '--head <head>',
      'a head from an earlier check, export or log line, which the chain must still hold',
    )
    .option('--json', 'print the result as JSON')
    .action(({ head, json }: { head?: string; json?: boolean }, command: Command) =>
      withStore(command, async (context) => {
        const bar = progressBar('entries');
        const result = await verifyAudit({ ...context, onProgress: bar.update }, { head }).finally(bar.clear);
        console.log(json ? JSON.stringify(result) : describe(result));
        if (result.broken) process.exitCode = 1;
      }),
    );
  audit
    .command('export')
    .description('print audit entries, oldest first')
    .addOption(
      new Option('--format <format>', 'a line for each entry').choices(['ndjson', 'csv']).default('ndjson'),
    )
    .option('--source <name>', 'only those of this source')
    .option('--from <time>', 'only those at or after this time, such as 2026-01-31T00:00:00Z')
    .option('--to <time>', 'only those before this time')
    .action((input: InputOf<typeof auditEndpoints.exportAudit>, command: Command) =>
      withStore(command, async (context) => {
        const { chunks } = await exportAudit(context, input);
        await pipeline(Readable.from(chunks), process.stdout, { end: false });
      }),
    );
}
