import { sql } from 'drizzle-orm';
import { expect, onTestFinished, test } from 'vitest';
import { sourceSettings } from '@/contract/config/source';
import { createDatabase } from '@/test/support/database';
import { connect } from './connection';
import { hasIdIn, idOf } from './keys';
import { openDatabase } from './source-database';

async function connected(ddl, settings = {}) {
  const database = await createDatabase(ddl);
  const connection = connect({ url: database.url, ...settings });
  onTestFinished(() => connection.close());
  return { ...database, connection };
}

test('a read cannot write, and neither can a source that is not writable', async () => {
  const { connection } = await connected('create table t (a int)');
  const insert = (transaction) => transaction.rows(sql`insert into t values (1)`);
  await expect(connection.read(insert)).rejects.toThrow('read-only transaction');
  await expect(connection.write(insert)).rejects.toThrow('writable: true');
});

test('every statement has a timeout', async () => {
  const { connection } = await connected('');
  const slow = connection.read((transaction) => transaction.rows(sql`select pg_sleep(30)`), {
    statementMs: 50,
  });
  await expect(slow).rejects.toMatchObject({ code: 'source-timeout', sqlState: '57014' });
});

test('a read goes on after a statement has failed in a savepoint', async () => {
  const { connection } = await connected('');
  const rows = await connection.read(async (transaction) => {
    const failing = transaction.savepoint(() => transaction.rows(sql`select 1 / 0`));
    await expect(failing).rejects.toThrow('division by zero');
    return transaction.rows(sql`select 1 as one`);
  });
  expect(rows[0]).toEqual({ one: 1 });
});

test('rows hidden by row-level security are an error, unless the source accepts it', async () => {
  const { roleUrl } = await createDatabase(
    'create table t (a int); insert into t values (1); alter table t enable row level security',
  );
  const url = await roleUrl('select on t');
  const [refusing, accepting] = [connect({ url }), connect({ url, rowSecurity: 'accept' })];
  const select = (transaction) => transaction.rows(sql`select a from t`);
  await expect(refusing.read(select)).rejects.toThrow('row-level security');
  expect(await accepting.read(select)).toHaveLength(0);
  await Promise.all([refusing.close(), accepting.close()]);
});

test('a composite id finds its row again', async () => {
  const { url } = await createDatabase(`
    create table "Odd Name" ("Queue" varchar(5), at timestamptz, id bigint, primary key ("Queue", at, id));
    insert into "Odd Name" select 'a"\\,', '2026-02-03 04:05:06.000001+00', 9007199254740992 + n from generate_series(0, 2) n`);
  const source = openDatabase(sourceSettings.parse({ url, table: '"Odd Name"' }), connect);
  onTestFinished(() => source.connection.close());
  const id = JSON.stringify(['a"\\,', '2026-02-03 04:05:06.000001+00', '9007199254740993']);
  const found = await source.read(async (transaction, { main: { table } }) => {
    const pages = transaction.pages(
      sql`select ${idOf(table)} as id from ${table.sql} where ${hasIdIn(table, [id])}`,
      1,
    );
    const rows = [];
    for await (const page of pages) rows.push(...page);
    return rows;
  });
  expect(found).toEqual([{ id }]);
});
