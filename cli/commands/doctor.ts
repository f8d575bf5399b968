import type { Command } from 'commander';
import { type CommonOptions, requireConfig } from '@/cli/options';
import { checkLabels, type DoctorReport, summaryOf } from '@/contract/api/doctor';
import { examineGroup } from '@/core/doctor/examine-group';
import { examineSource } from '@/core/doctor/examine-source';
import { sourcesAndGroups } from '@/core/sources/groups';
import { isGroup } from '@/core/sources/source';
import { openSources } from '@/server/open-sources';

function reportText(report: DoctorReport): string {
  const lines = report.checks.flatMap(({ code, severity, message, sql }) => [
    `  ${severity.padEnd(8)} ${checkLabels[code]}: ${message}`,
    ...(sql?.split('\n') ?? []).map((statement) => `           ${statement}`),
  ]);
  return [`${report.name}: ${summaryOf(report)}`, ...lines].join('\n');
}

async function doctor(options: CommonOptions & { json?: boolean }): Promise<void> {
  const items: DoctorReport[] = [];
  const { sources: configured, maxConnections } = requireConfig(options);
  const registry = await openSources(configured, undefined, () => maxConnections);
  try {
    // One at a time, since many sources may share a database.
    for (const source of sourcesAndGroups(registry))
      items.push(
        await (isGroup(source)
          ? examineGroup(source, new Date(), { maxConnections })
          : examineSource(source, new Date(), { maxConnections })),
      );
  } finally {
    await registry.close();
  }
  console.log(
    options.json
      ? JSON.stringify({ items })
      : items.map(reportText).join('\n\n') || 'The config has no sources.',
  );
  if (items.some(({ checks }) => checks.some(({ severity }) => severity === 'error'))) process.exitCode = 1;
}

export function addDoctorCommand(program: Command): void {
  program
    .command('doctor')
    .description('check the config, and each mapping, grants and indexes; exit 1 on an error')
    .option('--json', 'print the reports as JSON')
    .action((_, command: Command) => doctor(command.optsWithGlobals()));
}
