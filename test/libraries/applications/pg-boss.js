import { PgBoss } from 'pg-boss';
import { command, handle, orders, url } from './commands.js';

const queue = 'order-mail';
const boss = await new PgBoss({ connectionString: url, supervise: false, schedule: false }).start();

if (command === 'setup') {
  await boss.createQueue('dead-mail');
  await boss.createQueue(queue, { deadLetter: 'dead-mail', retryLimit: 1 });
}
if (command === 'send') for (const order of orders) await boss.send(queue, { order });
if (command === 'work') {
  // Maintenance gets its turn before any worker does.
  await boss.supervise();
  for (let job; ([job] = await boss.fetch(queue)), job;) {
    try {
      handle(job.data);
      await boss.complete(queue, job.id);
    } catch (error) {
      await boss.fail(queue, job.id, error);
    }
  }
}
await boss.stop();
