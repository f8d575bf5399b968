import type { Command } from 'commander';
import { type CommonOptions, configOrDefault, placeOf } from '@/cli/options';
import { ConsoleError } from '@/contract/errors';
import { dumpPrivateDatabase } from '@/db/private-postgres/dump';
import { privateStoreName } from '@/server/open-context';

export function addStoreCommands(program: Command): void {
  program
    .command('store')
    .description('back up the private store')
    .command('dump')
    .description('print the private store as SQL, for a backup or a move to a server')
    .action((_, command: Command) => {
      const options = command.optsWithGlobals<CommonOptions>();
      if (configOrDefault(options).store)
        throw new ConsoleError(
          'not-supported',
          "This config's store is on a server. Run pg_dump against it.",
        );
      return dumpPrivateDatabase(placeOf(options).dataDir, privateStoreName);
    });
}
