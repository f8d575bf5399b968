import type { Command } from 'commander';
import { addDiscoveryOptions, discover, type DiscoveryOptions } from '@/cli/discovery-options';
import { countOf } from '@/contract/wording';
import { printConfig, relayQueryOption } from '@/core/attach/print-config';

async function init(url: string, options: DiscoveryOptions): Promise<void> {
  const discovery = await discover(url, options);
  process.stdout.write(printConfig(discovery));
  // Printed to standard error, because standard output is usually redirected to the config file.
  for (const sentence of discovery.leftOut) console.error(sentence);
  for (const { name, notes } of discovery.sources) {
    const count = new Set(notes.map(({ text }) => text)).size;
    if (count > 0) console.error(`${name}: check ${countOf(count, 'assumption')} in the config.`);
  }
  for (const { table, relayQueries } of discovery.sources)
    for (const query of relayQueries)
      console.error(
        `If this is the relay's query for ${table}, run init again with:\n  ${relayQueryOption(query)}`,
      );
}

export function addInitCommand(program: Command): void {
  const command = program
    .command('init')
    .description('print a config for the outboxes found in a database')
    .argument('<postgres-url>', 'the database to look in; it is only read');
  addDiscoveryOptions(command).action(init);
}
