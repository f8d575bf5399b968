import type { Command } from 'commander';
import { prepareAccounts } from '@/cli/demo/accounts';
import { demoConfig } from '@/cli/demo/config';
import { recordSeededWeek } from '@/cli/demo/history';
import { type CommonOptions, placeOf } from '@/cli/options';
import { stopSignal } from '@/cli/stop-signal';
import { ConsoleError } from '@/contract/errors';
import { loggableError } from '@/core/loggable-error';
import { openPrivatePostgres } from '@/db/private-postgres/private-postgres';
import { startSimulation } from '@/demo/simulation/simulation';
import { openContext } from '@/server/open-context';
import { startServer } from '@/server/start-server';

type DemoOptions = CommonOptions & { rabbitmq?: string };

const loopbackHosts = ['127.0.0.1', '::1', 'localhost'];

function checkOptions({ host, config }: DemoOptions): void {
  if (!loopbackHosts.includes(host)) {
    throw new ConsoleError(
      'invalid-input',
      `The demo signs anyone in with one click, so it listens on loopback only. --host must be one of ${loopbackHosts.join(', ')}.`,
    );
  }
  if (config !== undefined) {
    throw new ConsoleError(
      'invalid-input',
      'The demo has its own config. To use yours, run `outbox-console serve`.',
    );
  }
}

async function demo(options: DemoOptions): Promise<void> {
  checkOptions(options);
  const place = placeOf(options, 'outbox-console-demo');
  const stopped = stopSignal();
  const stops: (() => Promise<void>)[] = [];
  try {
    const postgres = await openPrivatePostgres(place.dataDir);
    stops.push(postgres.release);
    const databaseUrl = await postgres.database('demo_shop');
    const { context, close } = await openContext(demoConfig(databaseUrl), place, 'demo');
    stops.push(close);
    const accounts = await prepareAccounts(context);
    const simulation = await startSimulation({
      databaseUrl,
      rabbitmqUrl: options.rabbitmq,
      onError: (error) =>
        context.log.error({ error: loggableError(error) }, "The demo's shop failed, and will go on"),
    });
    stops.push(simulation.stop);
    // On the first start, the tenants' schemas have only now been made.
    await context.registry.refresh();
    await recordSeededWeek(context, simulation);
    stops.push(await startServer(context, place, { demo: { accounts, services: simulation.services } }));
    console.log(`Outbox Console is running at ${context.publicUrl}`);
    console.log(`Sign in there with one click. Ctrl-C stops the demo; its data stays in ${place.dataDir}`);
    await stopped;
  } finally {
    for (const stop of stops.reverse()) await stop();
  }
}

export function addDemoCommand(program: Command): void {
  program
    .command('demo')
    .description('run a small shop with its outboxes, and the dashboard on them')
    .option('--rabbitmq <url>', 'publish through this broker instead of straight to the consumer')
    .action((_, command: Command) => demo(command.optsWithGlobals()));
}
