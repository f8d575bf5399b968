import type { Command } from 'commander';
import { affectsWork, configDiffText } from '@/cli/config-diff-text';
import { type CommonOptions, placeOf, requireConfig } from '@/cli/options';
import { ConsoleError } from '@/contract/errors';
import { countOf } from '@/contract/wording';
import { diffConfig } from '@/core/config/diff-config';
import { openPreview } from '@/server/open-context';
import { configJsonSchema } from '@/server/reference/config-schema';

async function diff(options: CommonOptions & { json?: boolean }): Promise<void> {
  const { context, close } = await openPreview(requireConfig(options), placeOf(options));
  try {
    const mistakes = await context.registry.check(context.config.sources);
    if (mistakes.length > 0) throw new ConsoleError('invalid-input', mistakes.join('\n'));
    const found = await context.store.transaction((store) => diffConfig({ ...context, store }), {
      accessMode: 'read only',
      isolationLevel: 'repeatable read',
    });
    console.log(options.json ? JSON.stringify(found) : configDiffText(found));
    if (affectsWork(found)) process.exitCode = 2;
  } finally {
    await close();
  }
}

export function addConfigCommands(program: Command): void {
  const config = program
    .command('config')
    .description('check the config, see what a change would do, or print its schema');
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
    .command('diff')
    .description(
      'say what a config would change and void; exit 2 if it affects an operation, an approval or a hold',
    )
    .argument('[file]', 'the new config, in place of --config')
    .option('--json', 'print it as JSON')
    .action((file: string | undefined, _, command: Command) => {
      const options = command.optsWithGlobals<CommonOptions>();
      return diff({ ...options, config: file ?? options.config });
    });
  config
    .command('schema')
    .description("print the config's JSON Schema, which gives editors completion")
    .option('--partial', 'let a source leave out or remove settings, for a config with `defaults`')
    .action((options: { partial?: boolean }) =>
      console.log(JSON.stringify(configJsonSchema(options), null, 2)),
    );
}
