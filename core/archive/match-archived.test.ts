import fc from 'fast-check';
import { expect, test } from 'vitest';
import { checkFilter } from '@/core/triage/check-filter';
import { createDatabase } from '@/test/support/database';
import { attachOrders, runOperation } from '@/test/support/operations';
import { sentDaysAgo } from '@/test/support/orders';
import { attach } from '@/test/support/triage';
import { matchArchived } from './match-archived';

async function search({ system }, q, query = {}) {
  const source = system.sources.get('orders');
  const found = { ids: [], doubts: [], read: 0 };
  const filter = checkFilter(source.settings, q);
  for await (const { matches, doubt } of matchArchived(system, source, { filter, ...query })) {
    found.ids.push(...matches.map(({ id }) => id));
    found.doubts.push(...(doubt ? [doubt] : []));
    found.read += 1;
  }
  return found;
}

const uuid = (n) => `abcdef00-0000-4000-8000-${String(n).padStart(12, '0')}`;
const rows = (table) => String.raw`
  insert into ${table} select n, ('abcdef00-0000-4000-8000-' || lpad(n::text, 12, '0'))::uuid, nullif(n % 7, 0),
    (array['Paid', 'paid', 'Größe', null])[1 + n / 16], nullif(timestamp '2024-03-31 00:00' + n * interval '5 minutes', '2024-03-31 00:15'),
    case when n % 9 > 0 then 1711843200 + n * 300 end, n % 4,
    (array['Read TIMEOUT', 'ÄRGER', 'amqp://relay:hunter2@broker refused', null, '100% full'])[1 + n % 5],
    (array['{"a": {"b": 7}}', '{"a":{"b":"7"},"n":1.10}', '{"a": ', 'plain', null, '{"n":9007199254740993}'])[1 + n % 6],
    jsonb_build_object('tenant', 't' || n % 3)
  from generate_series(1, 60) n`;

const comparison = fc.constantFrom('<', '<=', '>', '>=');
const time = fc
  .tuple(fc.integer({ min: -25, max: 62 }), fc.constantFrom(0, 0, 500), fc.constantFrom('Z', '', '+02:00'))
  .map(([n, ms, zone]) => new Date(1711843200_000 + n * 300_000 + ms).toISOString().replace('Z', zone));
const number = fc.integer({ min: 0, max: 62 });
const term = fc.oneof(
  {
    weight: 3,
    arbitrary: fc
      .tuple(fc.constantFrom('created:', 'sent:'), comparison, time)
      .map((parts) => parts.join('')),
  },
  fc.constantFrom('Paid', 'paid', 'Größe', 'Other').map((type) => `type:${type}`),
  number.chain((n) =>
    fc.constantFrom(
      `id:${n}`,
      `id:0${n}`,
      `aggregate:0${n % 8}`,
      `messageId:${uuid(n).toUpperCase()}`,
      `${n}`,
    ),
  ),
  fc.constantFrom(
    'error:timeout',
    'error:ärger',
    'error:hunter',
    'error:refused',
    'error:%',
    'größe',
    'attempts:>1',
  ),
  fc.constantFrom(
    'payload.a.b:7',
    'payload.n:>1.09',
    'payload.n:9007199254740993',
    'headers.tenant:t1',
    'age:>1h',
    'age:<1h',
  ),
);
const { filter } = fc.letrec((tie) => ({
  filter: fc.oneof(
    { maxDepth: 3 },
    term,
    tie('filter').map((inner) => `-(${inner})`),
    fc
      .tuple(tie('filter'), fc.constantFrom(' ', ' ', ' OR '), tie('filter'))
      .map((parts) => `(${parts.join('')})`),
  ),
}));

test('a filter picks the same rows in the archive as in the table, with an index of either origin', async () => {
  const { url, sql } = await createDatabase(`
    create table "Events" (id bigint primary key, message uuid, customer int, kind text, made timestamp, done bigint,
      tries int, "Why" text collate "C", body text, headers jsonb); ${rows('"Events"')}`);
  const app = await attach({
    url,
    writable: true,
    table: '"Events"',
    timezone: 'Europe/Berlin',
    columns: {
      messageId: 'message',
      aggregate: 'customer',
      type: '"Events".kind',
      createdAt: 'made',
      finishedAt: { column: 'done', epoch: 's' },
      attempts: 'coalesce(tries, 0)',
      error: '"Why"',
      payload: 'body',
      headers: 'headers',
    },
    states: { sent: 'true' },
  });
  for (const last of [15, 30, 45, 60]) {
    const ids = Array.from({ length: 15 }, (_, index) => String(last - index));
    await runOperation(app, { kind: 'purge', select: { ids } });
  }
  await sql.unsafe(rows('"Events"'));
  const written = await app.storeSql`select index from archive_chunks order by batch_id`;
  await app.storeSql`update archive_chunks set index = null where batch_id % 2 = 0`;

  const seen = { matches: 0, spared: 0 };
  await fc.assert(
    fc.asyncProperty(filter, async (q) => {
      const { ids, doubts, read } = await search(app, q);
      expect([ids.sort(), doubts]).toEqual([(await app.ids({ q, limit: 100 })).sort(), []]);
      seen.matches += ids.length;
      seen.spared += 4 - read;
    }),
    {
      numRuns: 40,
      examples: [['type:Paid'], ['sent:>2024-03-31T04:00Z'], ['created:<=2024-03-31T00:05'], ['id:07']],
    },
  );
  expect(Math.min(seen.matches, seen.spared)).toBeGreaterThan(10);
  expect(await app.storeSql`select index from archive_chunks order by batch_id`).toEqual(written);
});

test('after the table has changed, a row is found by its labels, and what cannot be judged is said', async () => {
  const app = await attachOrders();
  await app.orders.add(3, { ...sentDaysAgo(9), aggregate_id: "'order-' || n", payload: `'{"n": 1}'` });
  await runOperation(app, { kind: 'purge', select: { olderThan: '7d' } });
  await app.orders.sql
    .unsafe(`alter table outbox rename id to key; alter table outbox rename event_type to kind;
    alter table outbox rename payload to body; alter table outbox alter aggregate_id type int using null`);
  const { columns } = app.orders.source;
  const source = {
    ...app.orders.source,
    columns: { ...columns, sequence: 'key', type: 'kind', payload: 'body' },
  };
  const later = await app.restart({ orders: source });

  expect(await search(later, 'type:OrderPaid id:2')).toMatchObject({ ids: ['2'], doubts: [] });
  expect(await search(later, 'aggregate:7 OR id:3')).toMatchObject({ ids: ['3'], doubts: [] });
  expect(await search(later, 'payload.n:1')).toMatchObject({
    ids: [],
    doubts: ['They were archived with no column `body`'],
  });
  const rename = (image) => ({ ...image, row: { ...image.row, body: image.row.payload } });
  expect(await search(later, 'payload.n:1', { rename })).toMatchObject({ ids: ['1', '2', '3'], doubts: [] });
});

test('a long value, and a row of a table of dead letters, are judged like any other', async () => {
  const { url } = await createDatabase(`
    create table queue (id int primary key, body text);
    create table failed (id int primary key, body text, why text);
    insert into failed values (1, '{"pad": "' || repeat('x', 1200000) || '", "n": 1}', 'refused'), (2, '{"n": 2}', 'refused')`);
  const app = await attach({
    url,
    writable: true,
    table: 'queue',
    columns: { payload: 'body' },
    states: { pending: 'true', dead: { table: 'failed', columns: { error: 'why' } } },
  });
  await runOperation(app, { kind: 'purge', select: { state: 'dead', q: 'error:refused' } });
  expect(await search(app, 'error:refused payload.n:1')).toMatchObject({ ids: ['1'], doubts: [] });
});
