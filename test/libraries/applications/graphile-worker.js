import { Logger, makeWorkerUtils, runOnce } from 'graphile-worker';
import { command, handle, orders, url } from './commands.js';

const options = { connectionString: url, logger: new Logger(() => () => {}) };
const utils = await makeWorkerUtils(options);

if (command === 'setup') await utils.migrate();
if (command === 'send')
  for (const order of orders) await utils.addJob('order-mail', { order }, { maxAttempts: 1 });
if (command === 'work') await runOnce({ ...options, taskList: { 'order-mail': handle } });
await utils.release();
