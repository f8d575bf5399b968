// What happens to a replay's rows after it has run. No runner is started, so each test chooses who looks first.
import { expect, test } from 'vitest';
import { acknowledgeOperation } from '@/core/operations/decisions/acknowledge-operation';
import { cancelOperation } from '@/core/operations/decisions/cancel-operation';
import { deleteFrozenRows } from '@/core/operations/frozen-rows';
import { getOperation } from '@/core/operations/get-operation';
import { getReceipt } from '@/core/operations/receipt/get-receipt';
import { sourceHasChanged } from '@/core/operations/runner/advance';
import { newProgress } from '@/core/operations/runner/progress';
import { takeStep } from '@/core/operations/runner/take-step';
import { startOperation } from '@/core/operations/start-operation';
import { loadOperation } from '@/core/operations/stored-operation';
import { approve, attachOrders } from '@/test/support/operations';
import { dead, sentDaysAgo } from '@/test/support/orders';

const deletingRelay = { relay: { deletesOnSuccess: true } };
const load = (app, { id }) => loadOperation(app.system, id);

/** An approved operation, and the means to take it through its steps. */
async function approved(app, request, submission) {
  const started = await startOperation(app.operator, { source: 'orders', kind: 'replay', ...request });
  const progress = newProgress();
  const step = async () => takeStep(app.system, await load(app, started), progress);
  await step();
  await approve(app, started, submission);
  async function finish() {
    for (let steps = 0; steps < 20 && (await load(app, started)).needsRunner; steps++) await step();
    return started;
  }
  return { id: started.id, step, finish };
}
const run = async (app, request) => (await approved(app, request)).finish();

async function receiptOf(app, { id }) {
  await app.storeSql`delete from reports`;
  return getReceipt(app.viewer, { id });
}
const countsOf = async (app, operation) =>
  Object.fromEntries(
    (await receiptOf(app, operation)).outcomes.map(({ outcome, count }) => [outcome, count]),
  );

async function watch(app, operation) {
  const stored = await load(app, operation);
  await sourceHasChanged(app.system, stored, stored.changeSummary);
}

/** The source commits the operation's next batch, and the store fails to confirm it. */
async function leaveUnconfirmed(app, operation) {
  await app.storeSql.unsafe(`
    create function no_room() returns trigger language plpgsql as $$ begin raise disk_full; end $$;
    create trigger no_room before update on batches execute function no_room()`);
  await operation.step();
  await app.storeSql`drop function no_room cascade`;
  expect(await app.storeSql`select from batches where status = 'unconfirmed'`).toHaveLength(1);
}

const reload = ({ orders }, from = 'outbox') =>
  orders.sql.unsafe(`
    create table loaded (like outbox including all);
    insert into loaded select * from ${from};
    drop table outbox;
    alter table loaded rename to outbox`);

test('a discard that takes the rows of an unconfirmed batch does not make them delivered', async () => {
  const app = await attachOrders({ discard: undefined, ...deletingRelay });
  await app.orders.add(3, { attempt_count: 3 });
  const discard = await approved(app, { kind: 'discard', select: { state: 'pending' } });
  const replay = await approved(app, { select: { state: 'retrying' } });
  await discard.step();
  await replay.step();
  await leaveUnconfirmed(app, replay);

  await discard.step();
  await replay.finish();
  await discard.finish();

  expect(await app.orders.statuses()).toEqual({});
  expect(await countsOf(app, replay)).toEqual({ gone: 3 });
});

test('a replay that takes the dead rows of an unconfirmed batch leaves them dead again, with their cause', async () => {
  const app = await attachOrders();
  await app.orders.add(3, dead);
  const first = await approved(app, {});
  await first.step();
  await leaveUnconfirmed(app, first);
  await app.orders.sql`update outbox set status = 'dead', last_error = 'broker is down'`;
  const second = await approved(app, {});

  await second.step();
  await second.step();
  await first.finish();
  await second.finish();
  await app.orders.sql`update outbox set status = 'sent' where status = 'pending'`;

  expect(await receiptOf(app, first)).toMatchObject({
    outcomes: [{ outcome: 'deadAgain', count: 3, details: [{ label: 'broker is down' }] }],
    later: [{ id: second.id, rows: 3 }],
  });
  expect(await countsOf(app, second)).toEqual({ delivered: 3 });
});

test('rows that a running purge by age deletes as soon as they are sent are delivered', async () => {
  const app = await attachOrders();
  await app.orders.add(3, { ...sentDaysAgo(9), ...dead });
  await app.orders.add(3, sentDaysAgo(9));
  const replay = await run(app, {});
  const purge = await approved(app, { kind: 'purge', select: { olderThan: '7d' } });
  await purge.step();

  await app.orders.sql`update outbox set status = 'sent'`;
  await purge.finish();

  expect(await app.orders.sql`select from outbox where id <= 3`).toHaveLength(0);
  expect(await countsOf(app, replay)).toEqual({ delivered: 3 });
});

test('a later, harmless event does not take the blame for rows that were rolled back', async () => {
  const app = await attachOrders();
  await app.orders.add(3, dead);
  await app.orders.sql`create table dump as table outbox`;
  const replay = await run(app, {});
  await reload(app, 'dump');
  await watch(app, replay);

  await app.orders.sql`vacuum full outbox`;
  await watch(app, replay);

  const { rolledBack, sourceEvent } = await getOperation(app.viewer, { id: replay.id });
  expect([rolledBack, sourceEvent]).toEqual([3, { type: 'restored', at: expect.any(String) }]);
});

test('a batch that has survived a restore is not doubted again for a harmless event', async () => {
  const app = await attachOrders({ discard: undefined });
  await app.orders.add(3, dead);
  const discard = await run(app, { kind: 'discard' });
  await reload(app);
  await watch(app, discard);
  await run(app, { kind: 'restore', select: { operation: discard.id } });
  expect(await app.orders.statuses()).toEqual({ dead: 3 });

  await app.orders.sql`vacuum full outbox`;
  await watch(app, discard);

  expect(await countsOf(app, discard)).toEqual({ done: 3 });
});

test('a rewrite of the table casts no doubt on rows that are replayed after it', async () => {
  const app = await attachOrders(deletingRelay);
  await app.orders.add(3, dead);
  const replay = await approved(app, {}, { rowsPerSecond: 5 });
  await replay.step();
  await replay.step();
  await app.orders.sql`vacuum full outbox`;
  await replay.finish();

  await app.orders.sql`delete from outbox`;

  expect(await countsOf(app, replay)).toEqual({ gone: 1, delivered: 2 });
});

test.each([
  ['truncate outbox restart identity', { gone: 3 }],
  ["update outbox set status = 'sent'; cluster outbox using outbox_pkey", { delivered: 3 }],
])('after "%s", only the same message counts as delivered', async (statement, counts) => {
  const app = await attachOrders();
  await app.orders.add(3, dead);
  const replay = await run(app, {});

  await app.orders.sql.unsafe(statement);
  await app.orders.add(3, sentDaysAgo(0));
  await watch(app, replay);

  expect(await countsOf(app, replay)).toEqual(counts);
});

test.each([
  ['truncate outbox', { gone: 3 }],
  ['create table newer partition of outbox default; delete from outbox', { delivered: 3 }],
])('in a partitioned table, "%s" leaves %o', async (statement, counts) => {
  const app = await attachOrders(deletingRelay);
  await app.orders.sql.unsafe(`
    alter table outbox rename to plain;
    create table outbox (like plain including all) partition by range (id);
    create table older partition of outbox for values from (0) to (100)`);
  await app.orders.add(3, dead);
  const replay = await run(app, {});

  await app.orders.sql.unsafe(statement);
  await watch(app, replay);

  expect(await countsOf(app, replay)).toEqual(counts);
});

test('a run whose rows are all unknown does not say that nothing was applied', async () => {
  const app = await attachOrders(deletingRelay);
  await app.orders.add(3, dead);
  const replay = await run(app, {});

  await app.orders.sql`delete from outbox`;
  await reload(app);
  await watch(app, replay);

  expect(await getOperation(app.viewer, { id: replay.id })).toMatchObject({
    counts: { applied: 0, unknown: 3 },
    result: 'partial',
  });
});

test('a cancelled run still tells skipped rows from those not run once its archive has expired', async () => {
  const app = await attachOrders();
  await app.orders.add(5, dead);
  const discard = await approved(app, { kind: 'discard' }, { rowsPerSecond: 10 });
  await app.orders.sql`delete from outbox where id = 1`;
  await discard.step();
  await discard.step();
  await cancelOperation(app.operator, { id: discard.id });
  const before = await countsOf(app, discard);

  await deleteFrozenRows(app.system, await load(app, discard));

  expect(before).toEqual({ done: 1, skipped: 1, notRun: 3 });
  expect(await countsOf(app, discard)).toEqual(before);
});

test('an acknowledgement does not cover rows that die after it', async () => {
  const app = await attachOrders();
  await app.orders.add(3, dead);
  const { id } = await run(app, {});
  async function needsAttentionAfter(statement) {
    await app.orders.sql.unsafe(statement);
    await receiptOf(app, { id });
    return (await getOperation(app.viewer, { id })).unacknowledged;
  }
  await needsAttentionAfter("update outbox set status = 'dead' where id = 1");
  await acknowledgeOperation(app.operator, { id });

  expect(await needsAttentionAfter("update outbox set status = 'sent' where id = 2")).toBe(false);
  expect(await needsAttentionAfter("update outbox set status = 'dead' where id = 3")).toBe(true);
});
