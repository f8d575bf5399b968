import { makeWorkerUtils, run } from 'graphile-worker';
import { silentLogger } from '@/test/presets/cases';

export async function graphileWorker({ url, sql }, handle) {
  const options = { connectionString: url, logger: silentLogger, noHandleSignals: true };
  const utils = await makeWorkerUtils(options);
  await utils.migrate();
  return {
    send: (order) =>
      utils.addJob('order-mail', { order }, { maxAttempts: 1, queueName: `customer ${order % 2}` }),
    async work() {
      const runner = await run({
        ...options,
        pollInterval: 100,
        taskList: { 'order-mail': ({ order }) => handle(order) },
      });
      return () => runner.stop();
    },
    /** It counts nothing itself; this view is its public account of the jobs. */
    async figures() {
      const jobs = await sql`select attempts, max_attempts, locked_at from graphile_worker.jobs`;
      const dead = jobs.filter((job) => job.attempts === job.max_attempts && job.locked_at === null).length;
      return { backlog: jobs.length - dead, dead };
    },
    /** Its clean-up takes failed jobs of any age. */
    ageDeadRows: () => {},
    maintain: () =>
      utils.cleanup({ tasks: ['DELETE_PERMAFAILED_JOBS', 'GC_JOB_QUEUES', 'GC_TASK_IDENTIFIERS'] }),
    close: () => utils.release(),
  };
}
