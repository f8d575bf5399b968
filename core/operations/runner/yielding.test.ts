import { afterAll, beforeAll, expect, test } from 'vitest';
import { expectedSecondsFor } from '@/contract/speed';
import { repeat } from '@/core/repeat';
import { createContexts } from '@/test/support/context';
import { approve, awaitOperation, dryRun, runOperation } from '@/test/support/operations';
import { createOrders, dead, sentDaysAgo } from '@/test/support/orders';
import { startPostgresServer } from '@/test/support/server';

// A server of its own, since the tests that share one keep it busy.
let server;
beforeAll(async () => void (server = await startPostgresServer()));
afterAll(() => server.remove());

async function attach({ grants = ['select, update on outbox'], pace } = {}) {
  const orders = await createOrders({}, server.url);
  await orders.add(1500, dead);
  const url = await orders.roleUrl(...grants);
  const app = await createContexts({
    orders: { ...orders.source, url, pace: { maxDelay: '500ms', ...pace } },
  });
  return { ...app, orders };
}

/** A producer that is nearly always in a transaction. */
function keepBusy({ run, orders }) {
  const write = () => orders.sql`insert into outbox (headers) select null from pg_sleep(0.005)`;
  return run((context, signal) => repeat(context, 0, signal, write));
}

const batchCount = async ({ storeSql }) => (await storeSql`select from batches`).length;

test('a run on an idle server does not hold back', async () => {
  const app = await attach();
  expect((await runOperation(app, {})).speed).toMatchObject({ holdingBack: null });
  // 100, 200, 400 and 800 rows, or one more on a slow machine.
  expect(await batchCount(app)).toBeLessThanOrEqual(6);
});

test('it holds back for the work of another role, with no privilege to see it', async () => {
  const app = await attach();
  keepBusy(app);
  const { speed, counts } = await runOperation(app, {});
  expect(counts.applied).toBe(1500);
  expect(speed.holdingBack).toEqual({ reason: 'otherSessions', since: expect.any(String) });
});

test("with pg_read_all_stats, it sees the relay's statement wait for a batch", async () => {
  const app = await attach({
    grants: ['select, update on outbox', 'pg_read_all_stats'],
    pace: { maxDelay: '3ms' },
  });
  await app.orders.sql.unsafe(`
    create function crowd() returns trigger language plpgsql as $$
      begin perform pg_advisory_xact_lock(1), pg_sleep(0.2); return null; end $$;
    create trigger crowd after update on outbox for each statement execute function crowd()`);
  const poll = () => app.orders.sql`select pg_advisory_xact_lock(1), (select count(*) from outbox)`;
  app.run((context, signal) => repeat(context, 5, signal, poll));

  expect((await runOperation(app, {})).speed.holdingBack.reason).toBe('relayLatency');
});

test('`pace.yield: false` turns it off', async () => {
  const app = await attach({ pace: { yield: false } });
  keepBusy(app);
  expect((await runOperation(app, {})).speed.holdingBack).toBeNull();
});

test('a run that its own pace keeps slower is not said to hold back', async () => {
  const app = await attach();
  keepBusy(app);
  const { speed } = await runOperation(app, { select: { ids: ['1', '2', '3'] } }, { rowsPerSecond: 1 });
  expect(speed.holdingBack).toBeNull();
});

test('where the owner hides the sessions, it runs, and holds back', async () => {
  const app = await attach();
  await app.orders.sql`revoke select on pg_stat_activity, pg_stat_replication from public`;
  const { speed, counts } = await runOperation(app, {});
  expect(counts.applied).toBe(1500);
  expect(speed.holdingBack.reason).toBe('otherSessions');
});

test("the expected duration comes from the source's last such run, and until then from the dry run", async () => {
  const app = await attach({ pace: { rowsPerSecond: null } });
  const { preview, speed, id } = await runOperation(app, {});
  expect(preview.expectedSpeed.measuredIn).toBe('dryRun');
  await app.orders.sql`update outbox set status = 'dead'`;

  expect((await dryRun(app, {})).preview.expectedSpeed).toEqual({
    measuredIn: 'earlierRun',
    rowsPerSecond: speed.rowsPerSecond,
  });
  await app.storeSql`update operations set speed = speed || '{"rowsPerSecond": 10}' where id = ${id}`;
  expect((await dryRun(app, {})).preview.expectedSeconds).toBe(150);
  expect(
    (await dryRun(app, { kind: 'discard', select: { q: 'error:timeout' } })).preview.expectedSpeed.measuredIn,
  ).toBe('dryRun');
});

test('a limit on the pace counts for more than a slow dry run', () => {
  const speed = { rowsPerSecond: 30, measuredIn: 'dryRun' };
  expect([500, null].map((limit) => expectedSecondsFor(3000, limit, speed))).toEqual([6, 100]);
  expect(expectedSecondsFor(3000, 500, { ...speed, measuredIn: 'earlierRun' })).toBe(100);
});

test('a replay in slices lets no row overtake a locked one of its aggregate', async () => {
  const app = await attach();
  await app.orders.sql`update outbox set aggregate_id = 'held' where id >= 750 and id % 10 = 0`;
  const holder = await app.orders.sql.reserve();
  await holder`begin`;
  await holder`select from outbox where id = 750 for update`;
  keepBusy(app);
  const deadIds = async () =>
    (await app.orders.sql`select id::int from outbox where status = 'dead' order by id`.values()).flat();

  const operation = await approve(app, await dryRun(app, {}));
  await awaitOperation(app, operation, ({ counts }) => counts.applied >= 1424);
  expect(await deadIds()).toEqual(Array.from({ length: 76 }, (_, index) => 750 + 10 * index));

  await holder`commit`;
  holder.release();
  expect((await awaitOperation(app, operation, 'completed')).counts.applied).toBe(1500);
});

test('a purge and its restore in slices take each row once, and the archive stays indexed', async () => {
  const app = await attach({ grants: ['select, insert, delete on outbox'] });
  await app.orders.add(3000, sentDaysAgo(9));
  await app.orders.sql.unsafe(`
    create table statements (id int generated always as identity, xid bigint default txid_current());
    create function log() returns trigger security definer language plpgsql as $$ begin insert into statements default values; return null; end $$;
    create trigger log after delete on outbox for each statement execute function log()`);
  const sentRows = () => app.orders.sql`select outbox::text from outbox where status = 'sent' order by id`;
  const before = await sentRows();
  keepBusy(app);

  const purge = await runOperation(app, { kind: 'purge', select: { olderThan: '7d' } });

  expect([purge.counts.applied, (await sentRows()).length]).toEqual([3000, 0]);
  const [{ slices, batches }] = await app.orders
    .sql`select count(*)::int as slices, count(distinct xid)::int as batches from statements`;
  expect(slices).toBeGreaterThan(batches);
  expect(await app.storeSql`select from archive_chunks where index -> 'sent' is null`).toHaveLength(0);
  await runOperation(app, { kind: 'restore', select: { operation: purge.id } });
  expect(await sentRows()).toEqual(before);
});
