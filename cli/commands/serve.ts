import type { Command } from 'commander';
import { addDiscoveryOptions, discover, type DiscoveryOptions } from '@/cli/discovery-options';
import { type CommonOptions, defaultConfigFile, hasConfig, placeOf, requireConfigFile } from '@/cli/options';
import { stopSignal } from '@/cli/stop-signal';
import type { Setup } from '@/contract/api/setup';
import { type Config, configSchema } from '@/contract/config/config';
import { ConsoleError } from '@/contract/errors';
import { inviteFirstAdmin } from '@/core/access/invitations';
import { describeSetup } from '@/core/attach/describe-setup';
import { applyPresets } from '@/outbox/presets/apply-preset';
import { configFiles } from '@/server/config/config-files';
import { openContext } from '@/server/open-context';
import { startServer } from '@/server/start-server';

type ServeOptions = CommonOptions & DiscoveryOptions & { watchConfig?: boolean };

interface FirstConfig {
  config: Config;
  setup?: Setup;
  files?: ReturnType<typeof configFiles>;
}

function configInFiles(options: ServeOptions): FirstConfig {
  const files = configFiles(requireConfigFile(options), options.watchConfig ?? false);
  return { config: files.load(), files };
}

async function discoveredConfig(givenUrl: string, options: ServeOptions): Promise<FirstConfig> {
  if (options.config !== undefined)
    throw new ConsoleError('invalid-input', 'Give either a POSTGRES_URL or --config, not both.');
  const discovery = await discover(givenUrl, options);
  const { url, sources, leftOut } = discovery;
  if (hasConfig(options)) console.log(`${defaultConfigFile} is not read, because a URL was given.`);
  for (const { name, table } of sources) console.log(`Attached to ${table}, read-only, as ${name}.`);
  for (const sentence of leftOut) console.log(sentence);
  const named = sources.map(({ name, settings }) => [name, { url, ...settings }]);
  const config = configSchema.parse(applyPresets({ sources: Object.fromEntries(named) }).config);
  return { config, setup: describeSetup(discovery) };
}

async function serve(url: string | undefined, options: ServeOptions): Promise<void> {
  if (url === undefined && options.table)
    throw new ConsoleError('invalid-input', '--table needs a POSTGRES_URL. A config names its own tables.');
  if (url === undefined && (options.relayQuery ?? options.param) !== undefined)
    throw new ConsoleError(
      'invalid-input',
      '--relay-query needs a POSTGRES_URL. A config has its own mapping.',
    );
  if (url !== undefined && options.watchConfig)
    throw new ConsoleError(
      'invalid-input',
      '--watch-config needs a config file, in place of a POSTGRES_URL.',
    );
  const { config, setup, files } =
    url === undefined ? configInFiles(options) : await discoveredConfig(url, options);
  const place = placeOf(options);
  const stopped = stopSignal(files?.noteSignal);
  const { context, close } = await openContext(config, place, 'server');
  try {
    const stopServer = await startServer({ ...context, setup }, place, { files });
    console.log(`Outbox Console is running at ${context.publicUrl}`);
    const link = await inviteFirstAdmin(context);
    if (link) console.log(`Open this one-time link to make the first admin:\n${link}`);
    await stopped;
    await stopServer();
  } finally {
    await close();
  }
}

export function addServeCommand(program: Command): void {
  const serveCommand = program
    .command('serve')
    .description('serve the dashboard and the API')
    .argument(
      '[postgres-url]',
      'instead of a config: find the outboxes of this database and attach read-only',
    )
    .option('--watch-config', 'reload the config whenever one of its files changes');
  addDiscoveryOptions(serveCommand).action((url: string | undefined, _, command: Command) =>
    serve(url, command.optsWithGlobals()),
  );
}
