import { execFileSync } from 'node:child_process';
import { appendFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import postgres from 'postgres';
import { expect, onTestFinished, test } from 'vitest';
import { listArchives } from '@/core/retention/archives/list-archives';
import { findPostgresBinaries } from '@/db/private-postgres/binaries';
import { createContexts } from '@/test/support/context';
import { createDatabase, uniqueName } from '@/test/support/database';
import {
  approve,
  attachOrders,
  awaitOperation,
  dryRun,
  runOperation,
  skipsOf,
} from '@/test/support/operations';
import { createOrders, dead, ordersMapping, sentDaysAgo } from '@/test/support/orders';
import { startPostgresServer } from '@/test/support/server';
import { listBatches, readRecord } from './batches/batch-records';
import { submitOperation } from './decisions/submit-operation';
import { startOperation } from './start-operation';

const purge = { kind: 'purge', select: { olderThan: '7d' } };
const events = {
  writable: true,
  table: 'events',
  columns: { createdAt: 'at' },
  states: { pending: 'not done', sent: 'done' },
};

test("a purge needs the source's name, and deletes only sent rows past the cut-off", async () => {
  const orders = await createOrders();
  await orders.add(700, sentDaysAgo(9));
  await orders.add(5, sentDaysAgo(6));
  await orders.add(3, { ...sentDaysAgo(9), ...dead });
  await orders.add(2, { ...sentDaysAgo(9), published_at: 'null' });
  const app = await createContexts({
    orders: { ...orders.source, url: await orders.roleUrl('select, delete on outbox') },
  });
  const previewed = await dryRun(app, purge);
  await expect(
    submitOperation(app.operator, { id: previewed.id, reason: 'tidy', confirm: 'order' }),
  ).rejects.toThrow("the source's name, orders");

  const done = await awaitOperation(app, await approve(app, previewed), 'completed');

  expect(done.counts).toEqual({ selected: 700, applied: 700, skipped: 0, unknown: 0 });
  expect(done.preview).toMatchObject({ quality: 'exact', oldest: expect.any(String), warnings: [] });
  expect(done.preview.samples[0].changes).toContainEqual({ column: 'status', before: 'sent' });
  expect(done.preview.expectedArchiveBytes).toBeGreaterThan(700);
  expect(done.preview.expectedWalBytes).toBeGreaterThan(700);
  expect(await orders.statuses()).toEqual({ sent: 7, dead: 3 });
});

test.each([{ olderThan: '7d' }, { q: 'age:>0s' }])(
  'one large row among many small ones counts in the estimates: %o',
  async (select) => {
    const app = await attachOrders();
    await app.orders.add(500, sentDaysAgo(9));
    await app.orders.add(1, {
      ...sentDaysAgo(9),
      payload: "(select to_json(string_agg(md5(part::text), '')) from generate_series(1, 30000) part)",
    });

    const { preview } = await runOperation(app, { kind: 'purge', select });

    const [{ bytes }] = (await listArchives(app.viewer, { name: 'orders' })).items;
    expect(preview.expectedArchiveBytes / bytes).toBeGreaterThan(0.5);
    expect(preview.expectedArchiveBytes / bytes).toBeLessThan(2);
    expect(preview.expectedWalBytes).toBeGreaterThan(30000 * 32);
  },
);

test.each([{ olderThan: '7d' }, { q: 'type:OrderPaid' }])(
  'predicates that overlap never cost an undelivered row: %o',
  async (select) => {
    const app = await attachOrders({
      states: { ...ordersMapping.states, sent: 'published_at is not null', inFlight: 'headers is not null' },
    });
    for (const status of ['sent', 'sent', 'sent', 'pending', 'dead'])
      await app.orders.add(1, { ...sentDaysAgo(9), status: `'${status}'` });
    const previewed = await dryRun(app, { kind: 'purge', select });
    await app.orders.sql`update outbox set headers = '{}' where id = 1`;

    const done = await awaitOperation(app, await approve(app, previewed), 'completed');

    expect(previewed.preview.leftOut.map(({ label }) => label).sort()).toEqual([
      'Also counts as dead',
      'Also counts as pending',
    ]);
    expect(done.counts).toEqual({ selected: 3, applied: 2, skipped: 1, unknown: 0 });
    expect(await app.orders.statuses()).toEqual({ sent: 1, pending: 1, dead: 1 });
  },
);

test('a purge deletes no more rows than were approved', async () => {
  const app = await attachOrders();
  await app.orders.add(30, {
    ...sentDaysAgo(9),
    status: "case when n % 3 = 0 then 'sent' else 'pending' end",
  });
  const previewed = await dryRun(app, purge);
  await app.orders.sql`update outbox set status = 'sent'`;

  await awaitOperation(app, await approve(app, previewed), 'completed');

  expect(await app.orders.statuses()).toEqual({ sent: 20 });
});

test('a purge with no archive records each key and version as it was', async () => {
  const { url, sql } = await createDatabase(
    'create table events (id text collate "C" primary key, at timestamptz, done boolean)',
  );
  for (const id of ['', ' ', 'a,b', '"a", "b"', 'a\\0b', 'a\nb', '\ufeffé😀', 'x'.repeat(200)])
    await sql`insert into events values (${id}, now() - interval '9 days', true)`;
  const before = await sql`select id, xmin::text as "oldVersion" from events order by id`;
  const app = await createContexts({ orders: { url, ...events } });

  const operation = await runOperation(app, { ...purge, archive: false });

  const batches = await listBatches(app.system, operation);
  const records = await Promise.all(batches.map(({ id }) => readRecord(app.system, id)));
  const rows = records.flatMap((record) => record.rows).map(({ id, oldVersion }) => ({ id, oldVersion }));
  expect(new Set(rows)).toEqual(new Set(before));
  expect(await sql`select from events`).toHaveLength(0);
});

test('with random keys and no other index, no batch scans the table', async () => {
  const { url, sql } =
    await createDatabase(`create table events (id uuid primary key default gen_random_uuid(), at timestamptz, done boolean, pad text) with (autovacuum_enabled = off);
    insert into events (at, done, pad) select now() - n * interval '1 minute', true, repeat('x', 400) from generate_series(1, 12000) n; analyze events`);
  const app = await createContexts({ orders: { url, ...events } });
  const previewed = await dryRun(app, { ...purge, archive: false });

  const done = await awaitOperation(
    app,
    await approve(app, previewed, { rowsPerSecond: 1000 }),
    ({ counts }) => counts.applied > 100,
  );
  await app.system.sources.get('orders').outbox.close();

  const [{ scans }] =
    await sql`select seq_scan::int as scans from pg_stat_user_tables where relname = 'events'`;
  expect(scans).toBeLessThanOrEqual(4);
  expect(done.preview.warnings).toMatchObject([{ code: 'no-archive' }]);
  expect(await app.storeSql`select from archive_chunks`).toHaveLength(0);
});

test('a purge passes over long stretches with nothing to delete, and misses no row between them', async () => {
  const due = [1, 777, 778, 20_000, 59_999];
  const { url, sql } =
    await createDatabase(`create table events (id int primary key, at timestamptz, done boolean);
    insert into events select n, now() - interval '9 days', n in (${due}) from generate_series(1, 60000) n`);
  const app = await createContexts({ orders: { url, ...events } });

  const { counts } = await runOperation(app, purge);

  expect(counts).toEqual({ selected: 5, applied: 5, skipped: 0, unknown: 0 });
  expect(await sql`select done, count(*)::int from events group by 1`).toEqual([
    { done: false, count: 59_995 },
  ]);
});

test('a row that a foreign key keeps is skipped, and a locked one is tried again at the end', async () => {
  const app = await attachOrders();
  const { sql, add, statuses } = app.orders;
  await add(20, sentDaysAgo(9));
  await sql.unsafe('create table receipts (id bigint references outbox); insert into receipts values (3)');
  const previewed = await dryRun(app, purge);

  await sql.begin(async (locker) => {
    await locker`select from outbox where id = 18 for update`;
    await awaitOperation(app, await approve(app, previewed), ({ counts }) => counts.applied === 18);
  });

  expect((await awaitOperation(app, previewed, 'completed')).counts).toEqual({
    selected: 20,
    applied: 19,
    skipped: 1,
    unknown: 0,
  });
  expect(Object.entries(await skipsOf(app, previewed))).toEqual([
    [expect.stringContaining('receipts_id_fkey'), ['3']],
  ]);
  expect(await statuses()).toEqual({ sent: 1 });
});

test('a cascade is refused by name, also one that appears after the approval', async () => {
  const app = await attachOrders();
  await app.orders.add(2, sentDaysAgo(9));
  await app.orders.sql`create unique index once on outbox (message_id)`;
  const previewed = await dryRun(app, purge);
  expect(previewed.preview.warnings).toMatchObject([
    { message: expect.stringMatching(/deduplication records, through once/) },
  ]);
  await app.orders
    .sql`create table attempts (id bigint constraint of_event references outbox on delete cascade)`;

  await expect(startOperation(app.operator, { source: 'orders', ...purge })).rejects.toThrow(
    'the constraint of_event',
  );
  expect((await awaitOperation(app, await approve(app, previewed), 'failed')).statusReason).toContain(
    'the constraint of_event',
  );
  expect(await app.orders.statuses()).toEqual({ sent: 2 });
});

test('a purge waits while a slot keeps too much WAL', async () => {
  const app = await attachOrders({ pace: { maxSlotMegabytes: 1 } });
  const { sql, add } = app.orders;
  const slot = uniqueName('slot');
  await sql`select pg_create_physical_replication_slot(${slot}, true)`;
  onTestFinished(() => sql`select pg_drop_replication_slot(${slot})`);
  await add(10_000, sentDaysAgo(9));

  const waiting = await awaitOperation(
    app,
    await approve(app, await dryRun(app, purge)),
    ({ statusReason }) => /replication slot/.test(statusReason),
  );

  expect(waiting).toMatchObject({ status: 'running', counts: { applied: 0 } });
});

test('a purge waits while a standby lags, and goes on once it has caught up', async () => {
  const [primary, standby] = await Promise.all([startPostgresServer(), startPostgresServer()]);
  onTestFinished(() => Promise.all([standby.remove(), primary.remove()]));
  await Promise.all([primary.stop('SIGINT'), standby.stop()]);
  const conf = path.join(standby.folder, 'postgresql.conf');
  const ownSettings = readFileSync(conf);
  rmSync(standby.folder, { recursive: true });
  execFileSync('cp', ['-a', primary.folder, standby.folder]);
  writeFileSync(conf, ownSettings);
  appendFileSync(
    conf,
    `primary_conninfo='${primary.url}?application_name=far'\nwal_receiver_status_interval=1\n`,
  );
  writeFileSync(path.join(standby.folder, 'standby.signal'), '');
  await Promise.all([primary.start(), standby.start()]);
  const onStandby = postgres(standby.url, { idle_timeout: 1, onnotice: () => {} });
  const { source, sql, add } = await createOrders({ pace: { maxReplicaLag: '1s' } }, primary.url);
  await onStandby`select pg_wal_replay_pause()`;
  await add(3, sentDaysAgo(9));
  await expect
    .poll(() => sql`select from pg_stat_replication where replay_lag > '2s'`.execute())
    .toHaveLength(1);
  const app = await createContexts({ orders: source });

  const running = await approve(app, await dryRun(app, purge));
  const waiting = await awaitOperation(app, running, ({ statusReason }) => /standby far/.test(statusReason));
  expect(waiting).toMatchObject({ status: 'running', counts: { applied: 0 } });

  await onStandby`select pg_wal_replay_resume()`;
  expect((await awaitOperation(app, running, 'completed')).counts.applied).toBe(3);
});

test('where counting takes too long the preview is a labelled estimate, which bounds the purge', async () => {
  // The count alone is slow, as on a table that is too large for it.
  const { url, sql } =
    await createDatabase(`create table events (id int primary key, at timestamptz, done boolean);
    insert into events select n, now() - interval '9 days', n % 2 = 0 from generate_series(1, 40000) n; analyze events;
    create function slow() returns boolean stable language plpgsql as $$ begin
      if current_query() like '%count(*)%' and current_query() not like '%tablesample%' then perform pg_sleep(9); end if; return true; end $$`);
  const app = await createContexts({
    orders: { url, ...events, states: { sent: 'done and (select slow())' } },
  });
  const previewed = await dryRun(app, { ...purge, archive: false });

  expect(previewed.preview.quality).toBe('estimate');
  expect(previewed.preview.warnings[0]).toMatchObject({
    code: 'estimate',
    message: expect.stringContaining('No more than'),
  });
  const { counts } = await awaitOperation(app, await approve(app, previewed), 'completed');
  expect(counts.applied).toBe(Math.min(20_000, previewed.counts.selected));
  expect(counts.selected).toBe(counts.applied);
  expect(await sql`select from events`).toHaveLength(40_000 - counts.applied);
});

test("partitions wholly past the cut-off are listed, and the owner's script drops only one with nothing to keep", async () => {
  const { url, sql } =
    await createDatabase(`create table events (id int, at timestamptz, done boolean, primary key (id, at)) partition by range (at);
    create table y2020 partition of events for values from ('2020-01-01') to ('2021-01-01');
    create table y2021 partition of events for values from ('2021-01-01') to ('2022-01-01');
    create table later partition of events for values from ('2022-01-01') to (maxvalue);
    insert into events values (1, '2020-06-01', true), (2, '2021-06-01', true), (3, '2021-06-01', false), (4, now(), true)`);
  const app = await createContexts({ orders: { url, ...events } });

  const scripts = (await dryRun(app, purge)).preview.advice.filter(({ title }) =>
    title.startsWith('Drop the partition'),
  );
  for (const script of scripts)
    execFileSync(path.join(findPostgresBinaries(), 'psql'), ['-X', url], { input: script.sql });

  expect(scripts.map(({ title }) => title)).toEqual([
    'Drop the partition public.y2020',
    'Drop the partition public.y2021',
  ]);
  expect((await runOperation(app, purge)).counts.applied).toBe(1);
  expect((await sql`select id from events order by 1`.values()).flat()).toEqual([3, 4]);
});
