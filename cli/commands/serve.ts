import type { Command } from 'commander';
import { type CommonOptions, placeOf, requireConfig } from '@/cli/options';
import { stopSignal } from '@/cli/stop-signal';
import { inviteFirstAdmin } from '@/core/access/invitations';
import { openContext } from '@/server/open-context';
import { startServer } from '@/server/start-server';

async function serve(options: CommonOptions): Promise<void> {
  const config = requireConfig(options);
  const place = placeOf(options);
  const stopped = stopSignal();
  const { context, close } = await openContext(config, place, 'server');
  try {
    const stopServer = await startServer(context, place);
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
  program
    .command('serve')
    .description('serve the dashboard and the API')
    .action((_, command: Command) => serve(command.optsWithGlobals()));
}
