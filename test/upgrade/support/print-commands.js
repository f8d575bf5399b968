// Loaded with `node --import`, it makes a build print its commands as JSON instead of running one.
import { EventEmitter } from 'node:events';

const describe = (command) => ({
  names: [command.name(), ...command.aliases()],
  options: command.options,
  arguments: command.registeredArguments,
  commands: command.commands.map(describe),
});

// A bundled Commander cannot be imported, but each of its commands is an emitter.
const { init } = EventEmitter;
EventEmitter.init = function initAndIntercept(...options) {
  if ('parseAsync' in this) this.parseAsync = async () => console.log(JSON.stringify(describe(this)));
  return init.apply(this, options);
};
