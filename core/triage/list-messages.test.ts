import { expect, test } from 'vitest';
import { createDatabase, fixture } from '@/test/support/database';
import { createOrders, ordersMapping } from '@/test/support/orders';
import { attach } from '@/test/support/triage';
import { countMessages } from './count-messages';
import { getMessage } from './get-message';
import { encodeCursor, firstCursor } from '@/outbox/cursor';

test('paging loses and repeats no row, whatever its time, in both directions', async () => {
  const { url, sql } = await createDatabase(`${fixture('awkward-rows.sql')}
    alter table outbox alter occurred_at drop not null;
    insert into outbox (id, occurred_at) values (20, null), (21, null), (22, '-infinity');`);
  const { ids, list } = await attach({ url, ...ordersMapping });
  const sorted = async (order) =>
    (await sql.unsafe(`select id::text as text from outbox order by ${order}`)).map((row) => row.text);
  for (const limit of [1, 4]) {
    expect(await ids({ state: 'dead', limit })).toEqual(await sorted('occurred_at, id'));
    expect(await ids({ state: 'dead', limit, direction: 'descending' })).toEqual(
      await sorted('occurred_at desc nulls last, id desc'),
    );
  }
  expect(await list({ state: 'dead', limit: 18 })).toMatchObject({ nextCursor: null, searched: null });
  const ofAnotherSource = encodeCursor({ ...firstCursor(false), order: 'key', byKey: crypto.randomUUID() });
  for (const cursor of ['nonsense', ofAnotherSource])
    await expect(list({ state: 'dead', cursor })).rejects.toMatchObject({ code: 'invalid-input' });
});

test('each state lists its own rows, and a pasted id is found in another', async () => {
  const orders = await createOrders();
  for (const status of ['pending', 'processing', 'dead', 'sent', 'sent', 'odd'])
    await orders.add(1, { status: `'${status}'` });
  await orders.add(1, { attempt_count: 2 });
  await orders.add(1, { next_attempt_at: "now() + interval '1 day'" });
  const { ids, list } = await attach(orders.source);
  const expected = {
    pending: '1 7 8',
    retrying: '7',
    scheduled: '8',
    inFlight: '2',
    dead: '3',
    sent: '5 4',
    discarded: '',
  };
  for (const [state, rows] of Object.entries(expected))
    expect((await ids({ state })).join(' '), state).toBe(rows);
  expect((await list({ q: '6' })).items).toMatchObject([{ id: '6', state: null }]);

  const [{ message_id }] = await orders.sql`select message_id from outbox where id = 4`;
  for (const q of ['4', ` ${message_id.toUpperCase()}\n`])
    expect(await list({ state: 'dead', q })).toMatchObject({
      items: [],
      elsewhere: [{ id: '4', state: 'sent' }],
    });
});

test('composite keys on a partitioned table, and a view of it', async () => {
  const { url } = await createDatabase(`
    create table job (name text, id int, at bigint, primary key (name, id)) partition by list (name);
    create table job_a partition of job for values in ('a"/b');
    create table job_rest partition of job default;
    insert into job values ('a"/b', 10, 3000), ('a"/b', 9, 2000), ('c', 1, 1000);
    create view jobs as select * from job`);
  const mapping = { url, columns: { createdAt: { column: 'at', epoch: 'ms' } }, states: { dead: 'true' } };
  const expected = ['["c","1"]', '["a\\"/b","9"]', '["a\\"/b","10"]'];
  for (const place of [{ table: 'job' }, { table: 'jobs', key: ['name', 'id'] }]) {
    const { ids, viewer } = await attach({ ...mapping, ...place });
    expect(await ids({ state: 'dead', limit: 1 })).toEqual(expected);
    expect(await ids({ q: expected[1] })).toEqual([expected[1]]);
    expect(await getMessage(viewer, { name: 'orders', id: expected[1] })).toMatchObject({
      createdAt: '1970-01-01T00:00:02.000000Z',
    });
    await expect(getMessage(viewer, { name: 'orders', id: '9' })).rejects.toMatchObject({
      code: 'not-found',
    });
  }
});

test('a state in a table of its own, whose ids may clash with the main table’s', async () => {
  const { url } = await createDatabase(`${fixture('hand-made.sql')}; update event_outbox_dlq set id = 1`);
  const { list, ids, viewer } = await attach({
    url,
    table: 'event_outbox',
    columns: { createdAt: 'inserted_at', payload: 'data', attempts: 'tries' },
    states: { pending: 'true', dead: { table: 'event_outbox_dlq', columns: { error: 'reason' } } },
  });
  expect((await list({ state: 'dead' })).items).toMatchObject([
    { id: '1', state: 'dead', errorLine: 'timeout' },
  ]);
  expect(await ids({ limit: 2 })).toEqual(['1', '2', '3', '4', '1']);
  expect(await ids({ q: 'error:timeout' })).toEqual(['1']);
  expect(await getMessage(viewer, { name: 'orders', id: '1', state: 'dead' })).toMatchObject({
    state: 'dead',
    payload: '\\x00ff',
  });
  await expect(list({ state: 'sent' })).rejects.toThrow('That takes `states.sent`');
});

test('a source with no states and no times lists its table by key', async () => {
  const { url } = await createDatabase(
    'create table t (id int primary key); insert into t values (1), (2), (10)',
  );
  const { list } = await attach({ url, table: 't', relay: { reads: 'wal' } });
  expect(await list({ limit: 2 })).toMatchObject({
    items: [{ id: '10', state: null }, { id: '2' }],
    orderedBy: 'key',
  });
});

test('a search that runs out of time says how far it looked, and goes on to find every row', async () => {
  const orders = await createOrders();
  await orders.add(600, { status: "'dead'", aggregate_id: "case when n in (5, 590) then 'wanted' end" });
  // Even the fastest machine needs 3.6 s for all rows, and a page ends by 2.8 s: its timeout and one more statement.
  await orders.sql`create function slowly(value text) returns text language sql as 'select value from pg_sleep(0.006)'`;
  const columns = { ...ordersMapping.columns, aggregate: 'slowly(aggregate_id)' };
  const { list, viewer } = await attach({ ...orders.source, columns, searchTimeout: '2s' });
  const search = { state: 'dead', q: 'aggregate:wanted' };

  const pages = [await list(search)];
  while (pages.at(-1).nextCursor) pages.push(await list({ ...search, cursor: pages.at(-1).nextCursor }));
  expect(pages.flatMap(({ items }) => items.map(({ id }) => id))).toEqual(['5', '590']);
  const unfinished = pages.slice(0, -1).map(({ searched }) => searched);
  expect(unfinished).not.toContain(null);
  expect(unfinished.at(-1).rows).toBeGreaterThan(0);
  expect(unfinished.at(-1).rows).toBeLessThanOrEqual(Number(unfinished.at(-1).upTo));
  expect(await countMessages(viewer, { name: 'orders', ...search })).toMatchObject({
    value: null,
    quality: 'unknown',
  });
});
