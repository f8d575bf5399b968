// Loaded with `node --import`, it makes a build print its commands as JSON instead of running one.
import { createRequire } from 'node:module';

const { Command } = createRequire(process.argv[1])('commander');

const describe = (command) => ({
  names: [command.name(), ...command.aliases()],
  options: command.options,
  arguments: command.registeredArguments,
  commands: command.commands.map(describe),
});

Command.prototype.parseAsync = async function print() {
  console.log(JSON.stringify(describe(this)));
};
