import { expect, onTestFinished, test } from 'vitest';
import { readHealth } from '@/core/health/read-health';
import { runSamplers } from '@/core/health/run-samplers';
import { runReconciliation } from '@/core/reconciliation/run-reconciliation';
import { createContexts } from '@/test/support/context';
import { quickSampling } from '@/test/support/health';
import { createOrders, dead } from '@/test/support/orders';
import { evaluateAlerts } from './evaluate-alerts';

const noDefaults = { dead: false, 'oldest-age': false, 'critical-finding': false, 'warning-finding': false };
// Nothing is sent here: the tests read the queue.
const receiver = { slack: 'http://127.0.0.1:1/unused' };
const alertsWith = (rules, receivers = { chat: receiver }) => ({
  alerts: { receivers, rules: { ...noDefaults, ...rules } },
});
const on = (code) => ({ watched: { findings: [code], for: '0s' } });
const raises = (code) => (health) => health.findings.some((finding) => finding.code === code);
const lacks = (code) => (health) => !raises(code)(health);

async function watch(rules, overrides = {}) {
  const orders = await createOrders();
  const source = { ...orders.source, ...quickSampling, ...overrides };
  const app = await createContexts({ orders: source }, alertsWith(rules));
  const queued = async () =>
    (await app.storeSql`select receiver, notice from notices order by sequence`).map(
      ({ receiver, notice }) => ({
        receiver,
        ...notice,
      }),
    );
  /** Evaluates a new reading for which `holds` is true, and returns the statuses of all notices so far. */
  async function step(holds, replica = app.system) {
    const now = replica.now().toISOString();
    await expect
      .poll(() => readHealth(replica, 'orders'))
      .toSatisfy((health) => health.sampledAt > now && holds(health));
    await evaluateAlerts(replica);
    return (await queued()).map(({ status }) => status);
  }
  /** Lets half a minute pass, in which these replicas evaluate. */
  async function pass(...replicas) {
    for (let round = 0; round < 6; round += 1) {
      app.advance(5000);
      for (const replica of replicas) await evaluateAlerts(replica);
    }
  }
  return { ...app, orders, source, queued, step, pass };
}

test('a lock on the table does not resolve relay-stopped, and a delivery does', async () => {
  const app = await watch(on('relay-stopped'), { thresholds: { stoppedAfter: '500ms' } });
  await app.orders.add(3, { occurred_at: "now() - interval '1 hour'" });
  app.run(runSamplers);
  expect(await app.step(raises('relay-stopped'))).toEqual(['firing']);

  const migration = await app.orders.sql.reserve();
  onTestFinished(() => migration.release());
  await migration.unsafe('begin; lock table outbox');
  expect(await app.step(lacks('relay-stopped'))).toEqual(['firing']);

  await migration.unsafe("update outbox set status = 'sent', published_at = now(); commit");
  expect(await app.step(({ backlog }) => backlog.value === 0)).toEqual(['firing', 'resolved']);
});

test('a sampler that has restarted resolves nothing before it has a trend', async () => {
  const app = await watch(on('dead-growing'), {
    sampling: { ...quickSampling.sampling, window: '1m' },
    thresholds: { newDeadRows: 2 },
  });
  const stop = app.run(runSamplers);
  await app.step(() => true);
  await app.orders.add(5, dead);
  expect(await app.step(raises('dead-growing'))).toEqual(['firing']);

  await stop();
  app.advance(3 * 60_000);
  await evaluateAlerts(app.system);
  app.run(runSamplers);
  expect(await app.step(lacks('dead-growing'))).toEqual(['firing']);

  app.advance(61_000);
  expect(await app.step(lacks('dead-growing'))).toEqual(['firing', 'resolved']);
});

test('a probe that times out resolves nothing', async () => {
  const app = await watch(
    { ...on('overdue'), backlog: { backlog: 1, for: '0s' } },
    {
      table: 'slow',
      thresholds: { overdueAfter: '1m', stoppedAfter: '1d' },
      sampling: { ...quickSampling.sampling, timeout: '500ms' },
    },
  );
  await app.orders.sql.unsafe(`create table delay as select 0.0 as seconds;
    create view slow as select * from outbox where (select pg_sleep(seconds)::text from delay) = ''`);
  await app.orders.add(3, { occurred_at: "now() - interval '1 hour'" });
  app.run(runSamplers);
  expect(await app.step(raises('overdue'))).toEqual(['firing', 'firing']);

  await app.orders.sql`update delay set seconds = 5`;
  expect(await app.step(({ dueAgeSeconds }) => dueAgeSeconds.value === null)).toEqual(['firing', 'firing']);
});

test('a check that was edited stays violated until it has run again', async () => {
  const checks = (sql) => ({ checks: { stray: { sql, every: '100ms' } } });
  const app = await watch(on('check-violated'), checks('select 1'));
  const stops = [app.run(runSamplers), app.run(runReconciliation)];
  expect(await app.step(raises('check-violated'))).toEqual(['firing']);
  await stops[1]();

  const edited = await app.replica({ orders: { ...app.source, ...checks('select 1 where false') } });
  expect(await app.step(lacks('check-violated'), edited)).toEqual(['firing']);

  await app.storeSql`delete from leases where name like 'reconciliation%'`;
  app.run(runReconciliation, edited);
  await expect.poll(() => app.step(() => true, edited)).toEqual(['firing', 'resolved']);
});

test('a count that has fallen is not said to have been reached', async () => {
  const app = await watch({ dead: { dead: 0, for: '0s' } });
  const message = async () => (await app.storeSql`select condition from alerts`)[0].condition.message;
  await app.orders.add(5, dead);
  app.run(runSamplers);
  await app.step(({ dead }) => dead.value === 5);
  expect(await message()).toBe('Dead rows have reached 5.');

  await app.orders.sql`delete from outbox where id in (select id from outbox limit 3)`;
  await app.step(({ dead }) => dead.value === 2);
  expect(await message()).toBe('The source has 2 dead rows.');

  await app.orders.sql`delete from outbox`;
  await app.step(({ dead }) => dead.value === 0);
  expect((await app.queued()).at(-1)).toMatchObject({
    status: 'resolved',
    message: 'The source has 0 dead rows.',
  });
});

test.for(['source', 'rule'])(
  "a replica that lacks the %s leaves another's alert alone while that one lives",
  async (lacking) => {
    const rules = { dead: { dead: 0, for: '0s' } };
    const app = await watch(rules);
    const other = await app.replica(
      lacking === 'source' ? {} : undefined,
      alertsWith(lacking === 'rule' ? {} : rules, { pager: receiver }),
    );
    await app.orders.add(1, dead);
    const stop = app.run(runSamplers);
    await evaluateAlerts(other);
    await app.step(({ dead }) => dead.value === 1);
    await stop();

    await app.pass(other, app.system);
    // After a time in which neither could write, the first to come back must wait for the other.
    app.advance(60_000);
    await app.pass(other, app.system);
    expect((await app.queued()).map(({ receiver, status }) => `${receiver} ${status}`).sort()).toEqual([
      'chat firing',
      'pager firing',
    ]);

    await app.pass(other);
    expect((await app.queued()).at(-1)).toMatchObject({
      status: 'resolved',
      message: 'The config no longer has what this alert watched.',
    });
  },
);
