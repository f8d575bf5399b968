import { expect, test } from 'vitest';
import { listAudit } from '@/core/audit/list-audit';
import { readHealth } from '@/core/health/read-health';
import { approveOperation } from '@/core/operations/decisions/approve-operation';
import { paceOperation } from '@/core/operations/decisions/pace-operation';
import { listOperations } from '@/core/operations/list-operations';
import {
  approve,
  approveRetention,
  attachOrders,
  awaitOperation,
  dryRun,
  ensureRunner,
  runOperation,
} from '@/test/support/operations';
import { dead, sentDaysAgo } from '@/test/support/orders';
import { approvePolicy } from './approve-policy';
import { getForecast } from './get-forecast';
import { liftHold } from './lift-hold';
import { listRetention } from './list-retention';
import { placeHold } from './place-hold';
import { startDueRuns } from './run-retention';

const day = 86_400_000;
const policyOf = async (context) => (await listRetention(context, {})).items[0].policy;
const findingsOf = async ({ viewer }) =>
  (await readHealth(viewer, 'orders')).findings.map(({ code }) => code);
const purges = async ({ viewer }) => (await listOperations(viewer, { kind: 'purge' })).items;

async function runTick(app, status = 'completed') {
  ensureRunner(app);
  const earlier = (await purges(app)).length;
  app.advance(day);
  await startDueRuns(app.system);
  const started = (await purges(app)).reverse().slice(earlier);
  return Promise.all(started.map((operation) => awaitOperation(app, operation, status)));
}

test('a policy runs only once approved, with its overrides, and archives undelivered rows whatever it says', async () => {
  const app = await attachOrders({
    retention: { keep: '7d', byType: { Ping: '1d', Invoice: '30d' }, keepDead: '20d', archive: false },
  });
  const { add, sql } = app.orders;
  for (const type of ["'OrderPaid'", "'Ping'", "'Invoice'", 'null'])
    for (const days of [3, 10]) await add(1, { ...sentDaysAgo(days), event_type: type });
  for (const days of [10, 25]) await add(1, { ...dead, occurred_at: `now() - interval '${days} days'` });
  await add(1, { ...sentDaysAgo(99), status: "'discarded'" });
  expect(await runTick(app)).toEqual([]);
  expect(await findingsOf(app)).toEqual(['policy-unapproved']);
  expect((await getForecast(app.viewer, { name: 'orders' })).items).toMatchObject([
    { state: 'sent', rows: { value: 4, quality: 'exact' } },
    { state: 'dead', rows: { value: 1 } },
  ]);

  await approveRetention(app);

  expect(await runTick(app)).toMatchObject([
    { state: 'sent', archive: false, counts: { applied: 4 }, requestedBy: 'system:retention' },
    { state: 'dead', archive: true, counts: { applied: 1 } },
  ]);
  expect((await sql`select id::int from outbox order by 1`.values()).flat()).toEqual([1, 5, 6, 7, 9, 11]);
  expect(await findingsOf(app)).toEqual([]);
});

test('three replicas start one run for a tick, and one for all that were missed', async () => {
  const app = await attachOrders({ retention: { keep: '7d' } });
  await approveRetention(app);
  const replicas = [app.system, await app.replica(), await app.replica()];
  app.advance(5 * day);
  expect(await findingsOf(app)).toEqual(['policy-overdue']);

  await Promise.all(replicas.map(startDueRuns));
  ensureRunner(app);
  await awaitOperation(app, (await purges(app))[0], 'completed');
  await Promise.all(replicas.map(startDueRuns));

  expect(await purges(app)).toHaveLength(1);
});

test('an edited policy, or an edited mapping, asks for approval again', async () => {
  const app = await attachOrders({ retention: { keep: '7d' } });
  const { hash } = (await approveRetention(app)).policy;
  app.advance(day);

  for (const edit of [{ retention: { keep: '1d' } }, { states: { sent: 'true' } }]) {
    const edited = await app.replica({ orders: { ...app.orders.source, ...edit } });
    await startDueRuns(edited);
    expect(await policyOf(edited)).toMatchObject({ status: 'awaitingApproval', approval: null });
    await expect(
      approvePolicy({ ...edited, actor: app.approver.actor }, { name: 'orders', hash }),
    ).rejects.toThrow('has changed since you read it');
  }
  expect(await purges(app)).toEqual([]);
});

test('a run far larger than was approved waits for a person, even in a team of one', async () => {
  const app = await attachOrders({ retention: { keep: '7d' }, approval: { approvers: 0 } });
  expect((await approveRetention(app)).policy.approval.mostRows).toBe(10_000);
  await app.orders.add(10_001, sentDaysAgo(9));

  const [run] = await runTick(app, 'awaitingApproval');
  expect(await policyOf(app.viewer)).toMatchObject({
    status: 'runAwaitingApproval',
    problem: expect.stringContaining('would delete 10,001 rows'),
  });
  await approveOperation(app.approver, { id: run.id });

  expect((await awaitOperation(app, run, 'completed')).counts.applied).toBe(10_001);
  expect((await policyOf(app.viewer)).approval.mostRows).toBe(30_003);
});

test('a run that fails makes the policy failing', async () => {
  const app = await attachOrders({ retention: { keep: '7d' } });
  await approveRetention(app);
  await app.orders.sql`alter table outbox rename published_at to delivered_at`;
  await runTick(app, 'failed');
  expect(await findingsOf(app)).toEqual(['policy-failing']);
  expect(await policyOf(app.viewer)).toMatchObject({
    status: 'failing',
    problem: expect.stringContaining('published_at'),
  });
});

test('a run does not start outside its window, and rests when the window closes', async () => {
  const app = await attachOrders({ retention: { keep: '7d', cron: '0 0 * * *', window: '02:00-04:00' } });
  await app.orders.add(3, sentDaysAgo(9));
  await approveRetention(app);
  app.advance(day - (Date.now() % day) + day / 24);
  await startDueRuns(app.system);
  expect(await purges(app)).toEqual([]);

  app.advance(day / 12);
  await startDueRuns(app.system);
  app.advance(day / 12);
  ensureRunner(app);
  const [run] = await purges(app);
  await awaitOperation(app, run, ({ statusReason }) => /Resting until 02:00/.test(statusReason));
  expect(await app.orders.statuses()).toEqual({ sent: 3 });

  app.advance(day - day / 12);
  expect((await awaitOperation(app, run, 'completed')).counts.applied).toBe(3);
});

test.each([{ olderThan: '7d' }, { q: 'type:OrderPaid' }])(
  'a hold keeps its rows from a purge under way until it is lifted: %o',
  async (select) => {
    const app = await attachOrders();
    await app.orders.add(20, { ...sentDaysAgo(9), aggregate_id: "case when n > 15 then 'disputed' end" });
    const running = await approve(app, await dryRun(app, { kind: 'purge', select }), {
      rowsPerSecond: 0.001,
    });
    await awaitOperation(app, running, ({ counts }) => counts.applied === 1);

    const hold = await placeHold(app.operator, {
      name: 'orders',
      aggregate: 'disputed',
      reason: 'a dispute',
    });
    await paceOperation(app.approver, { id: running.id, rowsPerSecond: null });

    expect((await awaitOperation(app, running, 'completed')).counts).toMatchObject({
      applied: 15,
      skipped: 5,
    });
    expect((await dryRun(app, { kind: 'purge', select })).preview.leftOut).toEqual([
      { label: 'Under a hold', count: 5 },
    ]);
    await liftHold(app.approver, { name: 'orders', id: hold.id, reason: 'settled' });
    expect((await runOperation(app, { kind: 'purge', select })).counts.applied).toBe(5);
    expect(
      (await listAudit(app.viewer, { action: 'hold' })).items.map(
        ({ action, reason }) => `${action} ${reason}`,
      ),
    ).toEqual(['hold.lifted settled', 'hold.placed a dispute']);
  },
);

test('a hold on a type and a time range keeps rows that match both', async () => {
  const app = await attachOrders();
  await app.orders.add(8, {
    ...sentDaysAgo(9),
    occurred_at: "timestamptz '2026-01-01 00:00+00' + n * interval '1 day'",
    event_type: "'T' || n % 2",
  });
  await placeHold(app.operator, {
    name: 'orders',
    type: 'T1',
    from: '2026-01-04T00:00:00Z',
    to: '2026-01-08T00:00:00Z',
    reason: 'an audit',
  });

  await runOperation(app, { kind: 'purge', select: { olderThan: '7d' } });

  expect((await app.orders.sql`select id::int from outbox order by 1`.values()).flat()).toEqual([3, 5]);
});

test("a policy run's parts are summed, and empty runs push no real one out of the list", async () => {
  const app = await attachOrders({ retention: { keep: '7d', keepDiscarded: '7d', keepDead: '7d' } });
  await app.orders.add(3, sentDaysAgo(9));
  await app.orders.add(2, { ...sentDaysAgo(9), status: "'discarded'" });
  await approveRetention(app);
  const forecast = async () => (await getForecast(app.viewer, { name: 'orders' })).items[0].rows.value;
  expect(await forecast()).toBe(3);

  for (let ticks = 0; ticks < 5; ticks += 1) await runTick(app);

  const [{ lastPurge, emptyRuns, runs }] = (await listRetention(app.viewer, {})).items;
  expect(lastPurge.rows).toBe(5);
  expect(emptyRuns.count).toBe(13);
  expect(runs.map(({ counts }) => counts.applied).filter(Boolean)).toEqual([2, 3]);
  expect(await forecast()).toBe(0);
});

test('a forecast above mostRows is said, and sent rows with no finish time are counted as left out', async () => {
  const app = await attachOrders({ retention: { keep: '7d', mostRows: 2 } });
  await app.orders.add(3, sentDaysAgo(9));
  await app.orders.add(2, { ...sentDaysAgo(9), published_at: 'null' });

  expect((await getForecast(app.viewer, { name: 'orders' })).warnings).toEqual([
    expect.stringContaining('more than the 2 rows'),
  ]);
  expect(await runOperation(app, { kind: 'purge', select: { olderThan: '7d' } })).toMatchObject({
    counts: { applied: 3 },
    preview: { leftOut: [{ label: 'No finish time, so its age is unknown', count: 2 }] },
  });
});
