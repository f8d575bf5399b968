import { expect, test } from 'vitest';
import { getDrift } from '@/core/operations/receipt/get-drift';
import { startOperation } from '@/core/operations/start-operation';
import { createContexts } from '@/test/support/context';
import { createDatabase } from '@/test/support/database';
import { approve, attachOrders, awaitOperation, dryRun, runOperation } from '@/test/support/operations';
import { dead } from '@/test/support/orders';

/** Purges the rows of a table, and then alters it. */
async function purgedThen(alteration) {
  const { url, sql } =
    await createDatabase(`create table events (id int primary key, sent_at timestamptz, payload json, amount numeric, code text);
    insert into events select n, '2020-01-01 00:00:00.123456+00', '{"b":1,  "a":2}', 1.005, 'ab ' from generate_series(1, 3) n`);
  const app = await createContexts({
    orders: {
      url,
      writable: true,
      table: 'events',
      columns: { finishedAt: 'sent_at' },
      states: { sent: 'true' },
    },
  });
  const all = async () => (await sql`select t::text from events t order by 1`.values()).flat();
  const before = await all();
  const purge = await runOperation(app, { kind: 'purge', select: { olderThan: '7d' } });
  if (alteration) await sql.unsafe(`alter table events ${alteration}`);
  const restore = (select) => ({ kind: 'restore', select: { operation: purge.id, ...select } });
  return { app, sql, all, before, restore };
}

test.each([
  ['payload', 'body'],
  ['id', 'event_id'],
])('a restore refuses until it is told that %s is now %s', async (column, name) => {
  const { app, all, before, restore } = await purgedThen(`rename ${column} to ${name}`);

  const refused = await dryRun(app, restore());
  expect(refused.status).toBe('failed');
  expect(refused.statusReason).toMatch(new RegExp(`no column \`${column}\`.*select.columns`));
  expect(refused.columnProblems).toMatchObject([
    { column, problem: 'missing', candidates: expect.arrayContaining([name]) },
  ]);

  const done = await runOperation(app, restore({ columns: { [column]: name } }));
  expect(done.preview.warnings).toMatchObject([{ code: 'columns', message: expect.stringContaining(name) }]);
  expect(await all()).toEqual(before);
});

test.each([
  ['drop code', 'missing'],
  ["drop code, add code text generated always as ('n' || id::text) stored", 'generated'],
])('after "%s", the values must be given up by name', async (alteration, problem) => {
  const { app, restore } = await purgedThen(alteration);
  expect(await dryRun(app, restore())).toMatchObject({
    status: 'failed',
    columnProblems: [{ column: 'code', problem }],
  });
  expect((await runOperation(app, restore({ columns: { code: null } }))).counts.applied).toBe(3);
});

test.each([
  ['amount', 'numeric(10,2)', '1.01'],
  ['sent_at', 'timestamp(3) with time zone', '2020-01-01 00:00:00.123+00'],
  ['payload', 'jsonb', '{"a": 2, "b": 1}'],
  ['code', 'character(5)', 'ab'],
])('%s is written as %s only if the request names that type', async (column, type, converted) => {
  const { app, sql, restore } = await purgedThen(`alter ${column} type ${type}`);
  expect(await dryRun(app, restore())).toMatchObject({
    status: 'failed',
    statusReason: expect.stringContaining(type),
    columnProblems: [{ column, problem: 'changed', type }],
  });

  const done = await runOperation(app, restore({ convert: { [column]: type } }));
  expect(done.preview.samples[0].effect).toContain(`as it was, except for ${column}`);
  const [[text]] = await sql.begin(async (utc) => {
    await utc`set local timezone = 'UTC'`;
    return utc.unsafe(`select ${column}::text from events`).values();
  });
  expect(text).toBe(converted);
});

test('a type that cannot take a value is named, and a wider one is no obstacle', async () => {
  const { app, restore } = await purgedThen('alter code type int using 0, alter id type bigint');
  expect((await dryRun(app, restore())).columnProblems).toMatchObject([
    { column: 'code', problem: 'refused' },
  ]);
});

test.each([
  ['rename payload to body', 'payload'],
  ['alter payload type jsonb', 'payload'],
  ['alter amount type numeric(10,0)', 'amount'],
])('"%s" after the dry run stops the restore', async (alteration, column) => {
  const { app, sql, all, restore } = await purgedThen('alter amount type numeric(10,2)');
  const previewed = await dryRun(app, restore({ convert: { amount: 'numeric(10,2)' } }));
  await sql.unsafe(`alter table events ${alteration}`);

  const ended = await awaitOperation(app, await approve(app, previewed), ['failed', 'completed']);

  expect(ended.statusReason).toContain(`\`${column}\``);
  expect(await all()).toEqual([]);
});

test('chunks from before and after a rename are restored together', async () => {
  const app = await attachOrders({ columns: { finishedAt: 'published_at' } });
  const { sql, add } = app.orders;
  await add(4, { ...dead, payload: `'{"n":1}'` });
  const ids = ['1', '2', '3', '4'];
  const previewed = await dryRun(app, { kind: 'purge', select: { state: 'dead', ids } });
  const purge = await sql.begin(async (locker) => {
    await locker`select from outbox where id = 4 for update`;
    const approved = await approve(app, previewed);
    await awaitOperation(app, approved, ({ counts }) => counts.applied === 3);
    await locker`alter table outbox rename payload to body`;
    return approved;
  });
  await awaitOperation(app, purge, 'completed');

  expect((await dryRun(app, { kind: 'restore', select: { operation: purge.id } })).status).toBe('failed');
  await runOperation(app, { kind: 'restore', select: { operation: purge.id, columns: { payload: 'body' } } });
  expect((await sql`select body::text from outbox`.values()).flat()).toEqual(ids.map(() => '{"n":1}'));
});

test('a recall needs the columns that the replay set, and no others', async () => {
  const app = await attachOrders();
  const { sql, add } = app.orders;
  await add(2, dead);
  const { id: operation } = await runOperation(app, {});
  await sql.unsafe('alter table outbox rename attempt_count to tries; alter table outbox drop headers');

  expect((await dryRun(app, { kind: 'recall', select: { operation } })).columnProblems).toMatchObject([
    { column: 'attempt_count', candidates: ['tries'] },
  ]);
  await runOperation(app, { kind: 'recall', select: { operation, columns: { attempt_count: 'tries' } } });
  expect(await sql`select from outbox where status = 'dead' and tries = 5`).toHaveLength(2);
});

test('names that would lose a value, or that mean nothing, are refused', async () => {
  const { app, restore } = await purgedThen();
  const reasonFor = async (columns) => (await dryRun(app, restore({ columns }))).statusReason;
  const start = (request) => startOperation(app.operator, { source: 'orders', ...request });

  expect(await reasonFor({ payload: 'code' })).toMatch(/Two archived columns would go into `code`/);
  expect(await reasonFor({ paylod: null })).toMatch(/archive has no column `paylod`/);
  expect(await reasonFor({ payload: 'bdy' })).toMatch(/no column `bdy`/);
  await expect(start(restore({ columns: { id: null } }))).rejects.toThrow(/part of the key/);
  await expect(start({ kind: 'purge', select: { olderThan: '7d', columns: { a: 'b' } } })).rejects.toThrow(
    /restore or a recall/,
  );
});

test('the drift of a restore counts the keys that are in the table again', async () => {
  const { app, sql, restore } = await purgedThen();
  const previewed = await dryRun(app, restore());
  await sql`insert into events (id) values (2)`;
  expect(await getDrift(app.viewer, previewed)).toMatchObject({ unchanged: 2, changed: 1 });
});
