import type { Command } from 'commander';
import { type CommonOptions, requireConfig } from '@/cli/options';
import { countOf } from '@/contract/wording';
import { configJsonSchema } from '@/server/reference/config-schema';

export function addConfigCommands(program: Command): void {
  const config = program.command('config').description('check the config file, or print its schema');
  config
    .command('check')
    .description('read the config without connecting to anything; exit 1 and name each problem')
    .option('--json', "print the sources' names as JSON")
    .action(({ json }: { json?: boolean }, command: Command) => {
      const sources = Object.keys(requireConfig(command.optsWithGlobals<CommonOptions>()).sources);
      console.log(
        json ? JSON.stringify({ sources }) : `The config is valid: ${countOf(sources.length, 'source')}.`,
      );
    });
  config
    .command('schema')
    .description("print the config's JSON Schema, which gives editors completion")
    .option('--partial', 'let a source leave out or remove settings, for a config with `defaults`')
    .action((options: { partial?: boolean }) =>
      console.log(JSON.stringify(configJsonSchema(options), null, 2)),
    );
}
