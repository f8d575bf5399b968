import postgres from 'postgres';
import { describe, expect, test } from 'vitest';
import { createDatabase } from '@/test/support/database';
import { quickReading, watchSource } from '@/test/support/health';
import { createOrders, ordersMapping } from '@/test/support/orders';

const exact = (value) => ({ value, quality: 'exact' });
const unknown = (reason) => ({ value: null, quality: 'unknown', reason: expect.stringMatching(reason) });
const ago = (interval) => `now() - interval '${interval}'`;
const hours = ({ value }) => Math.round(value / 360) / 10;

const partialIndexes = `
  create index on outbox (occurred_at) where status = 'pending';
  create index on outbox (next_attempt_at) where status = 'pending';
  create index on outbox (occurred_at) where status = 'processing';
  create index on outbox (occurred_at) where status = 'dead';`;

describe.each([
  ['no index', '', ['pending', 'inFlight', 'dead']],
  ['partial indexes', partialIndexes, []],
  ['a composite index', 'create index on outbox (status, occurred_at)', []],
  [
    'an index that gives no order',
    "create index on outbox (id) where status = 'pending'; create index on outbox (occurred_at)",
    ['inFlight', 'dead'],
  ],
])('with %s', (_, indexes, unindexed) => {
  test('every figure is exact', async () => {
    const orders = await createOrders({ sampling: { window: '10m' } });
    if (indexes) await orders.sql.unsafe(indexes);
    // More replayed rows than the first look takes in, so that the row which has waited longest lies behind them.
    await orders.add(300, { occurred_at: ago('5 hours'), next_attempt_at: ago('1 minute') });
    await orders.add(1, { occurred_at: ago('2 hours'), event_type: "'OrderShipped'" });
    await orders.add(4, { occurred_at: ago('3 hours'), attempt_count: 2, next_attempt_at: ago('-1 hour') });
    await orders.add(7, { occurred_at: ago('9 hours'), next_attempt_at: ago('-1 day') });
    await orders.add(2, { status: "'processing'" });
    await orders.add(3, { status: "'dead'", occurred_at: "now() - n * interval '1 day'" });
    await orders.add(100, {
      status: "'sent'",
      occurred_at: "now() - n * interval '1 second'",
      published_at: 'now()',
    });

    const health = await quickReading(orders.source);
    expect(health).toMatchObject({ backlog: exact(307), dead: exact(3), unindexed });
    expect(health.figures).toMatchObject({
      pending: exact(312),
      inFlight: exact(2),
      scheduled: exact(7),
      retrying: exact(4),
      outPerSecond: exact(100 / 600),
      inPerSecond: exact(102 / 600),
      latencyP50Seconds: exact(50),
      latencyP95Seconds: exact(95),
      latencyP99Seconds: exact(99),
    });
    expect(
      [health.oldestAgeSeconds, health.dueAgeSeconds, health.figures.oldestDeadSeconds].map(hours),
    ).toEqual([5, 2, 72]);
    expect(health.figures.tableBytes.value).toBeGreaterThan(8192);
    expect(health.backlogByType.items).toEqual([
      { type: 'OrderPaid', count: 306 },
      { type: 'OrderShipped', count: 1 },
    ]);
    expect(health.backlogByAge.items).toContainEqual({ label: '1h to 6h', count: 305 });
  });
});

test('an empty backlog has an exact age of 0, even where rows have no time', async () => {
  const orders = await createOrders({ columns: {} });
  expect(await quickReading(orders.source)).toMatchObject({
    backlog: exact(0),
    oldestAgeSeconds: exact(0),
    verdict: { level: 'healthy' },
    findings: [],
  });
  await orders.add(1);
  expect(await quickReading(orders.source)).toMatchObject({
    backlog: exact(1),
    oldestAgeSeconds: unknown(/columns.createdAt/),
    dueAgeSeconds: { quality: 'atLeast' },
  });
});

test('what is not mapped is unknown, with the reason, and never healthy', async () => {
  const orders = await createOrders({ states: {}, unavailable: { dead: 'This library has no dead state.' } });
  await orders.add(3);
  expect(await quickReading(orders.source)).toMatchObject({
    backlog: unknown(/states.pending/),
    oldestAgeSeconds: unknown(/states.pending/),
    dead: unknown(/no dead state/),
    verdict: { level: 'unknown' },
  });
});

test('absurd times give finite figures', async () => {
  const orders = await createOrders();
  await orders.add(1, { occurred_at: "'infinity'" });
  await orders.add(1, { status: "'sent'", occurred_at: "'-infinity'", published_at: 'now()' });
  await orders.add(1, { status: "'sent'", occurred_at: "'infinity'", published_at: "'infinity'" });
  expect(await quickReading(orders.source)).toMatchObject({ backlog: exact(1), oldestAgeSeconds: exact(0) });
  await orders.add(1, { occurred_at: "'epoch'" });
  expect((await quickReading(orders.source)).oldestAgeSeconds.value / (Date.now() / 1000)).toBeCloseTo(1);
  await orders.add(1, { occurred_at: "'-infinity'" });
  await orders.sql.unsafe(partialIndexes);
  const health = await quickReading(orders.source);
  expect(health.oldestAgeSeconds).toMatchObject({ value: 36_525 * 86_400, quality: 'atLeast' });
  expect(health.backlogByAge.items.at(-1)).toEqual({ label: 'Over 7d', count: 2 });
});

test('epoch times, partitions, a composite key and a dead-letter table', async () => {
  const { url } = await createDatabase(`
    create table jobs (queue text, id int, made bigint, primary key (queue, id)) partition by list (queue);
    create table jobs_mail partition of jobs for values in ('mail');
    create table jobs_rest partition of jobs default;
    create index on jobs (made);
    create table failed (id int primary key, made bigint);
    insert into jobs select queue, n, extract(epoch from now() - n * interval '1 hour') * 1000
      from generate_series(1, 3) n, unnest(array['mail', 'sms']) queue;
    insert into failed values (1, 0);`);
  const { until } = await watchSource({
    url,
    table: 'jobs',
    where: "queue = 'mail'",
    columns: { createdAt: { column: 'made', epoch: 'ms' } },
    states: { pending: true, dead: { table: 'failed' } },
  });
  const health = await until(({ findings }) => findings.length > 0 && findings[0].code === 'relay-stopped');
  expect(health).toMatchObject({ backlog: exact(3), dead: exact(1) });
  expect(hours(health.oldestAgeSeconds)).toBe(3);
  expect(health.findings[0].rows[0].id).toBe('["mail","3"]');
});

test('times with no zone are read in the zone of the source, from a view with no key', async () => {
  const { url } = await createDatabase(`
    create table events (made timestamp);
    create view waiting as select * from events;
    insert into events values (now() at time zone 'Asia/Tokyo' - interval '2 hours');`);
  const health = await quickReading({
    url,
    table: 'waiting',
    timezone: 'Asia/Tokyo',
    columns: { createdAt: 'made' },
    states: { pending: true },
  });
  expect(hours(health.oldestAgeSeconds)).toBe(2);
  expect(health.figures.tableBytes).toMatchObject(unknown(/view/));
});

test('a table too slow to scan gives lower bounds from its newest rows, and is not called healthy', async () => {
  const slowOnOldRows = "status = 'pending' and case when id = 1 then pg_sleep(30) is not null else true end";
  const orders = await createOrders({
    states: { ...ordersMapping.states, pending: slowOnOldRows },
    sampling: { timeout: '1s', boundedRows: 10 },
  });
  await orders.add(50);
  expect(await quickReading(orders.source)).toMatchObject({
    backlog: { value: 10, quality: 'atLeast', reason: expect.stringContaining('only 10') },
    dead: { value: 0, quality: 'atLeast' },
    verdict: { level: 'unknown' },
  });
});

test('with partial indexes a quick reading of a large table scans nothing, and visits few rows', async () => {
  const orders = await createOrders();
  await orders.sql.unsafe(`${partialIndexes} alter table outbox set (autovacuum_enabled = off)`);
  await orders.add(40_000, {
    status: "case when n > 28000 then 'pending' when n % 7 = 0 then 'dead' else 'sent' end",
    occurred_at: "now() - (50000 - n) * interval '1 second'",
  });
  await orders.sql`vacuum analyze outbox`;
  // To the planner, the table is now a hundred times its size.
  await orders.sql.unsafe(
    `alter database ${orders.name} set seq_page_cost = 100; alter database ${orders.name} set random_page_cost = 400`,
  );
  const reads = async () =>
    (
      await orders.sql`select seq_tup_read::int as scanned, idx_scan::int as lookups, idx_tup_fetch::int as visited from pg_stat_user_tables`
    )[0];

  const health = await quickReading(orders.source);
  expect(health).toMatchObject({ backlog: exact(12_000), dead: exact(4000) });
  expect(health.figures.outPerSecond).toMatchObject(unknown(/no index/));
  await expect.poll(reads).toSatisfy(({ lookups }) => lookups > 0);
  const { scanned, visited } = await reads();
  expect(scanned).toBe(0);
  expect(visited).toBeLessThan(1000);
});

test('where the relay deletes what it delivers, the rates come from the statistics of the server', async () => {
  const orders = await createOrders({ relay: { deletesOnSuccess: true } });
  const { until } = await watchSource(orders.source);
  const quiet = await until(({ figures }) => figures.inPerSecond.value === 0);
  expect(quiet.figures.latencyP50Seconds).toMatchObject(unknown(/deletes/));
  const relay = postgres(orders.url);
  await relay.unsafe(`
    insert into outbox (status) select 'pending' from generate_series(1, 100);
    delete from outbox where id <= 60`);
  // A backend reports its statistics when it exits.
  await relay.end();
  const { figures } = await until(
    ({ figures }) => figures.inPerSecond.value > 0 && figures.pending.value === 40,
  );
  expect(figures.inPerSecond.quality).toBe('estimate');
  expect(figures.outPerSecond.value / figures.inPerSecond.value).toBeGreaterThanOrEqual(0.599);
});
