import { expect, test } from 'vitest';
import { repeat } from '@/core/repeat';
import { createContexts } from '@/test/support/context';
import { createDatabase, fixture } from '@/test/support/database';
import {
  approve,
  attachOrders,
  awaitOperation,
  dryRun,
  runOperation,
  skipsOf,
} from '@/test/support/operations';
import { dead, ordersMapping, ordersTable, sentDaysAgo } from '@/test/support/orders';
import { listOperations } from './list-operations';
import { startOperation } from './start-operation';

const undo = (app, kind, { id }, select) => runOperation(app, { kind, select: { operation: id, ...select } });
const rowsOf = async (sql, table = 'outbox') =>
  (await sql.unsafe(`select t::text from ${table} t order by 1`).values()).flat();

test('a recall puts back the rows that the relay has not touched, as they were', async () => {
  const app = await attachOrders();
  const { sql, add } = app.orders;
  await add(6, { ...dead, next_attempt_at: "'2026-02-03 04:05:06.000001+00'" });
  const before = await rowsOf(sql);
  const replay = await runOperation(app, {});
  expect(replay.undo).toEqual({ kind: 'recall', unavailable: null });
  await sql`update outbox set status = 'sent' where id = 1`;
  const previewed = await dryRun(app, { kind: 'recall', select: { operation: replay.id } });
  await sql`update outbox set attempt_count = 1 where id = 2`;

  const recall = await awaitOperation(app, await approve(app, previewed), 'completed');

  expect(previewed.preview.leftOut).toMatchObject([{ count: 1 }]);
  expect(previewed.preview.samples[0].changes).toContainEqual({
    column: 'status',
    before: 'pending',
    after: 'dead',
  });
  expect(recall.counts).toEqual({ selected: 5, applied: 4, skipped: 1, unknown: 0 });
  expect((await rowsOf(sql)).slice(2)).toEqual(before.slice(2));
  expect(await app.orders.statuses()).toEqual({ sent: 1, pending: 1, dead: 4 });
});

test.each([
  ['move', { move: { values: ["status = 'pending'"] } }],
  ['copy', { copy: { values: ["status = 'pending'"], omit: ['id'], set: ['replayed_at = now()'] } }],
])('a recall takes back a %s', async (_, replay) => {
  const { url, sql } =
    await createDatabase(`${ordersTable} create table dead (like outbox including all, replayed_at timestamptz);
    insert into dead (id, status) values (101, 'dead'), (102, 'dead')`);
  const states = { ...ordersMapping.states, dead: { table: 'dead', where: 'replayed_at is null' } };
  const app = await createContexts({ orders: { url, ...ordersMapping, states, replay } });
  const before = await rowsOf(sql, 'dead');

  expect((await undo(app, 'recall', await runOperation(app, {}))).counts.applied).toBe(2);

  expect([await rowsOf(sql), await rowsOf(sql, 'dead')]).toEqual([[], before]);
});

test('there is no recall where the relay leaves no trace', async () => {
  const app = await attachOrders({ relay: { reads: 'cursor' } });
  await app.orders.add(1, dead);
  const replay = await runOperation(app, {});

  expect(replay.undo.unavailable).toMatch(/leaves no mark/);
  await expect(
    startOperation(app.operator, { source: 'orders', kind: 'recall', select: { operation: replay.id } }),
  ).rejects.toMatchObject({ code: 'not-supported' });
});

test('a discarded poison row lets a relay that rolls back its whole batch go on, and can be restored', async () => {
  const { url, sql } =
    await createDatabase(`create table events (id serial primary key, body text, done boolean not null default false);
    insert into events (body) values ('1'), ('poison'), ('3')`);
  const app = await createContexts({
    orders: { url, writable: true, table: 'events', states: { pending: 'not done', sent: 'done' } },
  });
  const relayBatch = () =>
    sql
      .begin(async (relay) => {
        await relay`select from events where not done for update`;
        await relay`select pg_sleep(0.2)`;
        await relay`update events set done = body::int > 0 where not done`;
      })
      .catch(() => undefined);
  const stopRelay = app.run((context, signal) => repeat(context, 0, signal, relayBatch));

  const discard = await runOperation(app, { kind: 'discard', select: { state: 'pending', ids: ['2'] } });

  expect(discard.counts.applied).toBe(1);
  await expect.poll(() => rowsOf(sql, 'events')).toEqual(['(1,1,t)', '(3,3,t)']);
  await stopRelay();
  await undo(app, 'restore', discard);
  expect(await rowsOf(sql, 'events')).toContain('(2,poison,f)');
});

test("a discard by the mapping's own setting is restored by setting it back", async () => {
  const app = await attachOrders();
  await app.orders.add(3, dead);
  const discard = await runOperation(app, { kind: 'discard' });
  expect(await app.orders.statuses()).toEqual({ discarded: 3 });

  const restore = await undo(app, 'restore', discard, { ids: ['1', '3'] });
  await dryRun(app, { kind: 'restore', select: { operation: discard.id } });

  expect((await listOperations(app.operator, { undoes: discard.id })).items).toMatchObject([
    { id: restore.id },
  ]);
  expect((await listOperations(app.operator, { undoes: restore.id })).items).toEqual([]);
  expect(await app.orders.statuses()).toEqual({ dead: 2, discarded: 1 });
});

test('every column comes back identical, though the table has gained one and a key exists again', async () => {
  const { url, sql } =
    await createDatabase(`create type mood as enum ('calm', 'odd one'); create domain code as varchar(5);
    create table "Out box" (id bigint generated always as identity (start 9007199254740992) primary key, "sentAt" timestamp,
      amount numeric, ratio float8, body json, raw bytea, grid int[], tags text[], mood mood, span interval, code code, fixed char(3),
      flags bit(3), doubled numeric generated always as (amount * 2) stored, during tstzrange, price money);
    insert into "Out box" ("sentAt", amount, ratio, body, raw, grid, tags, mood, span, code, fixed, flags, during, price)
    select '2020-10-25 02:30:00.000001', 1.100, 0.1 + 0.2::float8, '{ "a":1,  "a" : null }', '\\x00ff80', '[2:3][0:1]={{1,2},{3,NULL}}',
      array['NULL', null, 'a,"b\\'], 'odd one', '-1 mon 2 days -00:00:00.000003', 'abc', 'a', '101', '[2020-01-01,infinity)', 12.5 from generate_series(1, 3);
    insert into "Out box" ("sentAt", body, ratio) values ('-infinity', 'null', 'NaN')`);
  const source = {
    url,
    writable: true,
    table: '"Out box"',
    timezone: 'Europe/Berlin',
    columns: { finishedAt: '"sentAt"' },
    states: { sent: 'true' },
  };
  const app = await createContexts({ orders: source });
  const before = await rowsOf(sql, '"Out box"');
  const purge = await runOperation(app, { kind: 'purge', select: { olderThan: '7d' } });
  expect(await rowsOf(sql, '"Out box"')).toEqual([]);
  await sql.unsafe(`alter table "Out box" add gained text not null default 'new';
    insert into "Out box" (id) overriding system value values (9007199254740993)`);

  const restore = await undo(app, 'restore', purge);

  expect(restore.counts).toEqual({ selected: 4, applied: 3, skipped: 1, unknown: 0 });
  expect(await skipsOf(app, restore)).toEqual({ 'A row with this key exists again': ['9007199254740993'] });
  const others = (rows) => rows.filter((row) => !row.startsWith('(9007199254740993'));
  expect(others(await rowsOf(sql, '"Out box"'))).toEqual(
    others(before).map((row) => row.replace(/\)$/, ',new)')),
  );
});

test('awkward rows replay, recall, purge and restore exactly', async () => {
  const { url, sql } = await createDatabase(fixture('awkward-rows.sql'));
  const app = await createContexts({ orders: { url, ...ordersMapping } });
  const before = await rowsOf(sql);

  const replay = await runOperation(app, {});
  expect(replay.counts.applied).toBe(before.length);
  await undo(app, 'recall', replay);
  expect(await rowsOf(sql)).toEqual(before);

  const ids = (await sql`select id::text from outbox`.values()).flat();
  const purge = await runOperation(app, { kind: 'purge', select: { state: 'dead', ids } });
  expect(await rowsOf(sql)).toEqual([]);
  await undo(app, 'restore', purge);
  expect(await rowsOf(sql)).toEqual(before);
});

test('a restore reaches a WAL relay only if its preview said so', async () => {
  const app = await attachOrders();
  await app.orders.add(2, sentDaysAgo(9));
  const purge = await runOperation(app, { kind: 'purge', select: { olderThan: '7d' } });
  const unwarned = await dryRun(app, { kind: 'restore', select: { operation: purge.id } });
  await app.orders.sql`create publication relay for table outbox`;

  expect((await awaitOperation(app, await approve(app, unwarned), 'failed')).statusReason).toMatch(
    /joined a publication/,
  );
  expect(await app.orders.statuses()).toEqual({});

  const warned = await undo(app, 'restore', purge);
  expect(warned).toMatchObject({
    counts: { applied: 2 },
    preview: { warnings: [{ code: 'publishes-again' }] },
  });
});
