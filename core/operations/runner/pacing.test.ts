import { expect, test } from 'vitest';
import { listBatches } from '@/core/operations/batches/batch-records';
import { cancelOperation } from '@/core/operations/decisions/cancel-operation';
import { paceOperation } from '@/core/operations/decisions/pace-operation';
import { pauseOperation } from '@/core/operations/decisions/pause-operation';
import { resumeOperation } from '@/core/operations/decisions/resume-operation';
import { getReceipt } from '@/core/operations/receipt/get-receipt';
import { loadOperation } from '@/core/operations/stored-operation';
import { repeat } from '@/core/repeat';
import { approve, attachOrders, awaitOperation, dryRun, runOperation } from '@/test/support/operations';
import { dead } from '@/test/support/orders';
import { newProgress, nextBatchAt, nextSize } from './progress';

/** `verdict` is SQL for the status that a pending row ends in. */
function startRelay({ run, orders }, verdict = "'sent'") {
  const relay = () =>
    orders.sql.unsafe(
      `update outbox set status = ${verdict}, last_error = 'HTTP 401' where status = 'pending'`,
    );
  return run((context, signal) => repeat(context, 20, signal, relay));
}

async function startReplay(rows, submission, overrides) {
  const app = await attachOrders(overrides);
  await app.orders.add(rows, dead);
  const { id } = await approve(app, await dryRun(app, {}), submission);
  return { app, id };
}

const says =
  (pattern) =>
  ({ statusReason }) =>
    pattern.test(statusReason);

test('only the canary goes until the relay has delivered it', async () => {
  const { app, id } = await startReplay(300, { canary: 10 });
  await awaitOperation(app, { id }, says(/verdict on the canary/));
  expect(await app.orders.statuses()).toEqual({ pending: 10, dead: 290 });

  startRelay(app);

  expect(await awaitOperation(app, { id }, 'completed')).toMatchObject({
    statusReason: null,
    counts: { applied: 300 },
  });
});

test('a canary that dies again pauses the replay, with the new cause', async () => {
  const { app, id } = await startReplay(300, { canary: 10 });
  startRelay(app, "'dead'");

  expect(await awaitOperation(app, { id }, 'paused')).toMatchObject({
    statusReason: expect.stringMatching(/of 10 canary rows died again.*HTTP 401/),
    counts: { applied: 10 },
  });
});

test('a canary that is not picked up pauses the replay, and a person can send it on', async () => {
  const { app, id } = await startReplay(50, { canary: 5 });
  await awaitOperation(app, { id }, says(/verdict on the canary/));
  app.advance(3 * 60_000);
  expect((await awaitOperation(app, { id }, 'paused')).statusReason).toMatch(
    /not picked up the canary: 5 of 5 rows/,
  );

  await resumeOperation(app.operator, { id });

  expect((await awaitOperation(app, { id }, 'completed')).counts.applied).toBe(50);
});

test('rows that start to die after a good canary pause the replay', async () => {
  // The ceiling keeps the replay from getting far ahead of the relay, however slow the relay is.
  const { app, id } = await startReplay(
    3000,
    { canary: 10, rowsPerSecond: 100 },
    { pace: { backlogCeiling: 100 } },
  );
  startRelay(app, "case when id <= 20 then 'sent' else 'dead' end");

  const paused = await awaitOperation(app, { id }, 'paused');

  expect(paused.statusReason).toMatch(/replayed rows that were checked died again/);
  expect(paused.counts.applied).toBeLessThan(1000);
});

test('a replay waits at the backlog ceiling, and goes on by itself', async () => {
  const { app, id } = await startReplay(100, {}, { pace: { backlogCeiling: 40 } });
  await awaitOperation(app, { id }, says(/ceiling of 40 rows/));
  expect(await app.orders.statuses()).toEqual({ pending: 40, dead: 60 });

  startRelay(app);

  await awaitOperation(app, { id }, 'completed');
});

test('pause holds, and a faster pace takes an approver and cuts a long rest short', async () => {
  const { app, id } = await startReplay(20, { rowsPerSecond: 0.001 });
  await awaitOperation(app, { id }, ({ counts }) => counts.applied === 1);
  await pauseOperation(app.operator, { id });
  await expect(paceOperation(app.operator, { id, rowsPerSecond: null })).rejects.toMatchObject({
    code: 'forbidden',
  });
  await paceOperation(app.approver, { id, rowsPerSecond: 0.002 });
  // The runner gives up its lease once it has seen the pause. The next one starts with no rest to wait out.
  await expect
    .poll(async () => (await app.storeSql`select from leases where name = ${`operation ${id}`}`).length)
    .toBe(0);
  expect(await app.orders.statuses()).toEqual({ pending: 1, dead: 19 });

  await resumeOperation(app.operator, { id });
  await awaitOperation(app, { id }, ({ counts }) => counts.applied === 2);
  await paceOperation(app.approver, { id, rowsPerSecond: null });

  await awaitOperation(app, { id }, 'completed');
});

test('a cancelled run stops, and its counts and receipt add up', async () => {
  const { app, id } = await startReplay(20, { rowsPerSecond: 0.001 });
  await awaitOperation(app, { id }, ({ counts }) => counts.applied === 1);

  const { counts } = await cancelOperation(app.operator, { id });

  expect(counts).toEqual({ selected: 20, applied: 1, skipped: 19, unknown: 0 });
  expect((await getReceipt(app.viewer, { id })).outcomes).toMatchObject([
    { outcome: 'waiting', count: 1 },
    { outcome: 'notRun', count: 19 },
  ]);
});

test("rows go in each aggregate's order, whatever their keys", async () => {
  const app = await attachOrders({
    columns: { aggregate: 'aggregate_id', sequence: '(headers ->> 0)::int' },
  });
  await app.orders.add(60, { ...dead, aggregate_id: 'n % 3', headers: 'jsonb_build_array(100 - n)' });

  await runOperation(app, {}, { rowsPerSecond: 50 });

  const batchTimes = await app.orders
    .sql`select extract(epoch from next_attempt_at)::float8 from outbox order by id desc`.values();
  expect(new Set(batchTimes.flat()).size).toBeGreaterThan(5);
  expect(batchTimes.flat()).toEqual(batchTimes.flat().sort((a, b) => a - b));
});

test('a resumed run starts with a full batch, behind the rows that are done', async () => {
  const { app, id } = await startReplay(55, { canary: 20 });
  const stopRelay = startRelay(app, "'dead'");
  await awaitOperation(app, { id }, 'paused');
  await stopRelay();
  await expect.poll(async () => (await loadOperation(app.system, id)).needsRunner).toBe(false);

  await resumeOperation(app.operator, { id });
  await awaitOperation(app, { id }, 'completed');

  expect((await listBatches(app.system, { id })).map(({ rowCount }) => rowCount)).toEqual([20, 35]);
});

test('batches shrink when slow, and the rest after one keeps the pace', () => {
  expect([
    nextSize(1000, 10, 80),
    nextSize(1000, 160, 80),
    nextSize(600, 900, 80),
    nextSize(60, 4800, 80),
  ]).toEqual([2000, 500, 200, 50]);
  expect([10, 100, 250].map((tookMs) => nextSize(1600, tookMs, 250))).toEqual([12_800, 4000, 1600]);
  const progress = { ...newProgress(), lastBatch: { startedAt: 0, rows: 100 }, restUntil: 60 };
  expect([nextBatchAt(progress, 500), nextBatchAt(progress, null)]).toEqual([200, 60]);
});
