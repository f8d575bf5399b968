import PgBoss from 'pg-boss';

const queue = 'order-mail';

export async function pgBoss({ url, sql }, handle) {
  const start = () =>
    new PgBoss({ connectionString: url, max: 3, supervise: false, schedule: false }).start();
  const boss = await start();
  await boss.createQueue('dead-mail');
  await boss.createQueue(queue, { deadLetter: 'dead-mail', retryLimit: 1 });
  return {
    send: (order) => boss.send(queue, { order }),
    async work() {
      const workers = await start();
      // Several workers, since a batch would fail or complete as one.
      for (let count = 0; count < 6; count += 1)
        await workers.work(queue, { pollingIntervalSeconds: 0.5 }, async ([job]) => handle(job.data.order));
      return () => workers.stop();
    },
    async figures() {
      // In one call, or a job that is just being taken would be missed.
      const { created, retry, active, failed } = (await boss.countStates()).queues[queue];
      return { backlog: created + retry + active, dead: failed };
    },
    ageDeadRows: () => sql`
      update pgboss.job set keep_until = now() - interval '1 day', completed_on = now() - interval '1 day' where state = 'failed'`,
    maintain: () => boss.maintain(),
    close: () => boss.stop({ graceful: false }),
  };
}
