import type { Command } from 'commander';
import { tableOption } from '@/cli/table-option';
import { discoverSources } from '@/core/attach/discover-sources';
import { printConfig } from '@/core/attach/print-config';

export function addInitCommand(program: Command): void {
  program
    .command('init')
    .description('print a config for the outboxes found in a database')
    .argument('<postgres-url>', 'the database to look in; it is only read')
    .addOption(tableOption())
    .action(async (url: string, { table }: { table?: string[] }) => {
      const discovery = await discoverSources(url, table);
      process.stdout.write(printConfig(discovery));
      // Printed to standard error, because standard output is usually redirected to the config file.
      for (const sentence of discovery.leftOut) console.error(sentence);
    });
}
