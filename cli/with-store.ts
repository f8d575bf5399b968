import type { Command } from 'commander';
import { checkSecret } from '@/core/audit/check-secret';
import type { Context } from '@/core/context';
import { openContext } from '@/server/open-context';
import { type CommonOptions, configOrDefault, placeOf } from './options';

/** Acts on the store directly, whether or not a server is running. */
export async function withStore(command: Command, work: (context: Context) => Promise<void>): Promise<void> {
  const options = command.optsWithGlobals<CommonOptions>();
  const { context, close } = await openContext(configOrDefault(options), placeOf(options), 'cli');
  try {
    await checkSecret(context);
    await work(context);
  } finally {
    await close();
  }
}
