#!/usr/bin/env node
import { Command } from 'commander';
import { loggableError } from '@/core/loggable-error';
import manifest from '@/package.json';
import { addArchiveCommands } from './commands/archive';
import { addAuditCommands } from './commands/audit';
import { addConfigCommands } from './commands/config';
import { addDemoCommand } from './commands/demo';
import { addDoctorCommand } from './commands/doctor';
import { addInitCommand } from './commands/init';
import { addPurgeCommands } from './commands/purge';
import { addServeCommand } from './commands/serve';
import { addStatusCommand } from './commands/status';
import { addStoreCommands } from './commands/store';
import { addTokenCommands } from './commands/token';
import { addUserCommands } from './commands/user';
import { addCommonOptions } from './options';

const program = addCommonOptions(new Command('outbox-console'))
  .description('See why a PostgreSQL outbox is stuck, and repair it safely.')
  .version(manifest.version)
  .configureHelp({ showGlobalOptions: true })
  // Commander puts its suggestion on a second line.
  .configureOutput({ outputError: (text, write) => write(`${text.trim().replaceAll('\n', ' ')}\n`) });

addDemoCommand(program);
addServeCommand(program);
addInitCommand(program);
addDoctorCommand(program);
addStatusCommand(program);
addPurgeCommands(program);
addArchiveCommands(program);
addUserCommands(program);
addTokenCommands(program);
addAuditCommands(program);
addConfigCommands(program);
addStoreCommands(program);

try {
  await program.parseAsync();
} catch (error) {
  console.error(loggableError(error).message);
  process.exitCode = 1;
}
// Next keeps timers of its own, so the process would not end by itself.
process.stdout.write('', () => process.exit());
