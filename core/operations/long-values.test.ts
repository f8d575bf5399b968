import { expect, test } from 'vitest';
import { limits } from '@/contract/limits';
import { downloadArchive } from '@/core/retention/archives/download-archive';
import { findArchived } from '@/core/retention/archives/find-archived';
import { downloadPayload } from '@/core/triage/download-payload';
import { exportMessages } from '@/core/triage/export-messages';
import { createContexts } from '@/test/support/context';
import { createDatabase } from '@/test/support/database';
import { runOperation, textOf } from '@/test/support/operations';
import { ordersMapping, ordersTable } from '@/test/support/orders';
import { bytesOf } from '@/test/support/triage';

const name = 'orders';

// Row 1 compresses badly, so its chunk takes several statements. Row 2 is short. Row 3 is all escapes.
const longRows = String.raw`${ordersTable} alter table outbox add raw bytea;
  insert into outbox (id, status, aggregate_id, payload, last_error, raw) values
  (1, 'dead', '', (select json_agg(json_build_object('é😀', md5(n::text))) from generate_series(1, 60000) n),
    '=' || repeat('"a", b' || chr(10), 200000), decode(repeat('00ff80', 300000), 'hex')),
  (2, 'dead', '=1', null, '', '\x00'),
  (3, 'dead', null, to_json(repeat('\"😀' || chr(1), 200000)), repeat('\', 1100001), null);`;

async function attachLongRows(overrides = {}, setUp = '') {
  const { url, sql } = await createDatabase(longRows + setUp);
  const app = await createContexts({ orders: { url, ...ordersMapping, ...overrides } });
  const digests = async (table = 'outbox') =>
    (await sql.unsafe(`select md5(t::text) from ${table} t order by id`).values()).flat();
  const texts = await sql`select aggregate_id, payload::text, last_error, raw::text from outbox order by id`;
  return { ...app, sql, digests, texts };
}

const undo = (app, kind, { id }) => runOperation(app, { kind, select: { operation: id } });
const linesOf = async (download) => (await textOf(download)).trimEnd().split('\n').map(JSON.parse);
/** Compared as booleans, since a failure would print megabytes. */
const matches = (rows, texts) =>
  texts.map((columns, index) => Object.entries(columns).every(([key, text]) => rows[index][key] === text));

test('long values are purged, found, downloaded and restored exactly', async () => {
  const app = await attachLongRows();
  const before = await app.digests();

  const purge = await runOperation(app, { kind: 'purge', select: { state: 'dead', ids: ['1', '2', '3'] } });

  expect(await app.digests()).toEqual([]);
  const [{ largest }] = await app.storeSql`select max(bytes) as largest from archive_chunks`;
  expect(largest).toBeGreaterThan(2 ** 20);
  const [{ row }] = (await findArchived(app.viewer, { name, find: '3' })).items;
  expect(row.last_error).toBe('\\'.repeat(limits.valueShown));
  const archived = (await linesOf(await downloadArchive(app.operator, purge))).map((image) => image.row);
  expect(matches(archived, app.texts)).toEqual([true, true, true]);

  expect((await undo(app, 'restore', purge)).counts.applied).toBe(3);
  expect(await app.digests()).toEqual(before);
});

test('a sweep archives long values too', async () => {
  const app = await attachLongRows(
    {},
    "update outbox set status = 'sent', published_at = now() - interval '9 days';",
  );
  const before = await app.digests();

  await undo(app, 'restore', await runOperation(app, { kind: 'purge', select: { olderThan: '7d' } }));

  expect(await app.storeSql`select from archive_chunks`).not.toHaveLength(0);
  expect(await app.digests()).toEqual(before);
});

test.each([
  ['its settings', { set: ["status = 'pending'", 'last_error = null'] }],
  ['a function', { call: 'retry(id)' }],
])('a recall brings back the long values that a replay by %s cleared', async (_, replay) => {
  const app = await attachLongRows(
    { replay },
    `create function retry(bigint) returns void language sql
      as $$ update outbox set status = 'pending', last_error = null where id = $1 $$;`,
  );
  const before = await app.digests();
  const replayed = await runOperation(app, {});
  expect(await app.sql`select from outbox where last_error is null`).toHaveLength(3);

  expect((await undo(app, 'recall', replayed)).counts.applied).toBe(3);

  expect(await app.digests()).toEqual(before);
});

test.each(['move', 'copy'])('a %s carries long values, and works out new ones row by row', async (action) => {
  const values = ["status = 'pending'", 'message_id = gen_random_uuid()'];
  const app = await attachLongRows(
    {
      states: { ...ordersMapping.states, dead: { table: 'dead', where: 'replayed_at is null' } },
      replay: { [action]: { values, ...(action === 'copy' && { set: ['replayed_at = now()'] }) } },
    },
    `create table dead (like outbox including all, replayed_at timestamptz);
     with moved as (delete from outbox returning *) insert into dead select * from moved;`,
  );
  const before = await app.digests('dead');

  const replay = await runOperation(app, {});

  const [arrived] = await app.sql`select count(distinct message_id)::int as ids from outbox`;
  expect(arrived.ids).toBe(3);
  const carried = (table) =>
    app.sql`select md5((aggregate_id, payload, last_error, raw)::text) from ${app.sql(table)} order by id`;
  const pending = await carried('outbox');
  await undo(app, 'recall', replay);
  expect(await app.digests('dead')).toEqual(before);
  expect([...pending]).toEqual([...(await carried('dead'))]);
});

test('long values are exported exactly as NDJSON, harmlessly as CSV, and downloaded', async () => {
  const app = await attachLongRows();
  const exported = (format) => exportMessages(app.viewer, { name, state: 'dead', format });

  const rows = (await linesOf(await exported('ndjson'))).map(({ columns }) => columns);
  expect(matches(rows, app.texts)).toEqual([true, true, true]);

  const [, first, second, third] = (await textOf(await exported('csv'))).split('\r\n');
  const cell = (text) => `"${text.replaceAll('"', '""')}"`;
  const [one, , three] = app.texts;
  expect([
    first.includes(`,"","OrderPaid",${cell(one.payload)},,`),
    first.endsWith(`,${cell(`'${one.last_error}`)},,${cell(one.raw)}`),
    third.endsWith(`,${cell(three.last_error)},,`),
  ]).toEqual([true, true, true]);
  expect(second).toContain(`,"'=1","OrderPaid",,,`);

  const payload = await bytesOf(await downloadPayload(app.viewer, { name, id: '1' }));
  expect(payload.equals(Buffer.from(one.payload))).toBe(true);
});

test('a long binary payload is downloaded as its bytes', async () => {
  const app = await attachLongRows({ columns: { ...ordersMapping.columns, payload: 'raw' } });
  const payload = await bytesOf(await downloadPayload(app.viewer, { name, id: '1' }));
  expect(payload.equals(Buffer.from('00ff80'.repeat(300_000), 'hex'))).toBe(true);
});
