import { expect, test, vi } from 'vitest';
import { readChunk } from '@/core/archive/read-chunk';
import { listBatches, readRecord } from '@/core/operations/batches/batch-records';
import { mostBatchBytes } from '@/core/operations/runner/progress';
import { loadOperation } from '@/core/operations/stored-operation';
import { createContexts } from '@/test/support/context';
import { createDatabase } from '@/test/support/database';
import { attachOrders, dryRun, runOperation } from '@/test/support/operations';
import { sentDaysAgo } from '@/test/support/orders';

const purge = { kind: 'purge', select: { olderThan: '7d' } };
const atFullSpeed = { pace: { yield: false } };

async function ofEachBatch(read, { system }, operation) {
  const batches = await listBatches(system, operation);
  return Promise.all(batches.map(({ id }) => read(system, id)));
}

async function attachEvents(columns) {
  const { url, sql } = await createDatabase(
    `create table events (${columns}, at timestamptz default '2020-01-01', done boolean default true)`,
  );
  const source = {
    url,
    writable: true,
    table: 'events',
    columns: { createdAt: 'at' },
    states: { pending: 'not done', sent: 'done' },
  };
  return { ...(await createContexts({ orders: { ...source, ...atFullSpeed } })), sql };
}

test('an archived row has the text of each value, whatever its characters and its length', async () => {
  const app = await attachEvents('id int primary key, "a ""b""" text, padded char(5)');
  const controls = String.fromCharCode(...Array.from({ length: 31 }, (_, code) => code + 1));
  const texts = [
    '',
    'ends in spaces  ',
    `"\\${controls}\x7f`,
    'é😀\u2028',
    'null',
    null,
    '"\x01é'.repeat(9000),
  ];
  for (const [id, text] of texts.entries()) await app.sql`insert into events values (${id}, ${text}, 'ab')`;

  const [{ images }] = await ofEachBatch(readChunk, app, await runOperation(app, purge));

  const others = { padded: 'ab', at: '2020-01-01 00:00:00+00', done: 'true' };
  expect(images.map(({ row }) => row)).toEqual(
    texts.map((text, id) => ({ id: String(id), 'a "b"': text, ...others })),
  );
});

test.each([
  ['bigint', 'n'],
  ['text', `n || ',"é'`],
])(
  'with no archive, the record has the %s key and the version of each row, in batches of several statements',
  async (type, key) => {
    const app = await attachEvents(`id ${type} primary key`);
    await app.sql.unsafe(`insert into events select ${key} from generate_series(1, 7000) n`);
    const before =
      await app.sql`select id::text, xmin::text as "oldVersion", null as "newVersion" from events`;

    const records = await ofEachBatch(readRecord, app, await runOperation(app, { ...purge, archive: false }));

    const byId = (rows) => rows.toSorted((a, b) => (a.id < b.id ? -1 : 1));
    expect(byId(records.flatMap(({ rows }) => rows))).toEqual(byId([...before]));
    expect(Math.max(...records.map(({ rows }) => rows.length))).toBeGreaterThan(800);
  },
);

test('a window that is read early is used once, and is as light as any other', async () => {
  const app = await attachOrders(atFullSpeed);
  const payloadOf = (hashes) =>
    `(select to_json(string_agg(md5(n || ' ' || part), '')) from generate_series(1, ${hashes}) part)`;
  await app.orders.add(900, { ...sentDaysAgo(9), payload: payloadOf(300) });
  await app.orders.add(150, { ...sentDaysAgo(9), payload: payloadOf(1500) });
  const nextWindow = vi.spyOn(app.system.sources.get('orders').outbox.sweeps, 'nextWindow');

  const done = await runOperation(app, purge);

  const chunks = await ofEachBatch(readChunk, app, done);
  const ids = chunks.flatMap(({ images }) => images.map(({ id }) => Number(id)));
  expect(ids.toSorted((a, b) => a - b)).toEqual(Array.from({ length: 1050 }, (_, index) => index + 1));
  for (const { images } of chunks)
    expect(images.reduce((bytes, { row }) => bytes + row.payload.length, 0)).toBeLessThan(mostBatchBytes);
  // Each window but the first is read early. Only one that no longer fits, as when the size grows, is read again.
  expect(nextWindow.mock.calls.length).toBeGreaterThan(chunks.length);
  expect(nextWindow.mock.calls.length).toBeLessThan(2 * chunks.length - 1);
});

test('a batch of many rows did not commit if even its last row is as it was', async () => {
  const app = await attachEvents('id int primary key');
  const [{ version }] = await app.sql`insert into events values (12000) returning xmin::text as version`;
  const { id: operationId, changeSummary } = await loadOperation(app.system, (await dryRun(app, purge)).id);
  const settle = (length) =>
    app.system.sources.get('orders').outbox.batches.settle({
      operationId,
      changeSummary,
      state: 'sent',
      rows: Array.from({ length }, (_, index) => ({
        id: String(index + 1),
        oldVersion: version,
        newVersion: null,
      })),
    });

  expect([await settle(11_999), await settle(12_000)]).toEqual(['applied', 'notCommitted']);
});

test.each([
  [1, ['1']],
  [2000, ['800', '1600', '2000']],
  [9000, ['2250', '4500', '5000']],
])('the slices of a window of %i keys cover it with no gap', async (keys, ends) => {
  const app = await attachEvents('id int primary key');
  await app.sql`insert into events select generate_series(1, 6000)`;
  const { sweeps } = app.system.sources.get('orders').outbox;

  const window = await sweeps.nextWindow(
    { repair: 'purge', state: 'sent' },
    { after: null, through: '5000' },
    keys,
  );

  expect(window.slices).toEqual(ends.map((through, index) => ({ after: ends[index - 1] ?? null, through })));
  expect(window).toMatchObject({ after: null, through: ends.at(-1) });
});

test.each([
  ['a number', 'id int primary key', 'n'],
  ['a text', 'id text primary key', "lpad(n::text, 4, '0')"],
  ['a pair', 'id int, part text, primary key (id, part)', 'n / 7, n % 7'],
])('a yielding batch takes its window in even slices, where the key is %s', async (_, columns, key) => {
  const app = await attachEvents(columns);
  await app.sql.unsafe(`insert into events select ${key} from generate_series(1, 2000) n`);
  const {
    id: operationId,
    changeSummary,
    incarnation,
  } = await loadOperation(app.system, (await dryRun(app, purge)).id);
  const { sweeps, batches } = app.system.sources.get('orders').outbox;
  const selection = { repair: 'purge', state: 'sent' };
  const range = { after: null, through: await sweeps.lastId(selection) };
  const first = await sweeps.nextWindow(selection, range, 150);
  const window = await sweeps.nextWindow(selection, { ...range, after: first.through }, 1050);
  const sizes = [];

  await batches.apply(
    {
      operationId,
      changeSummary,
      incarnation,
      work: { type: 'window', selection, window, keepsImages: false },
      slicing: { count: 4, restRatio: 1 },
      onDeleted: (rows) => sizes.push(rows.length),
    },
    async () => {},
  );

  expect(sizes).toEqual([263, 263, 263, 261]);
  expect(await app.sql`select from events`).toHaveLength(950);
});
