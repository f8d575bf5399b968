import postgres from 'postgres';
import { describe, expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { examineSource } from '@/core/doctor/examine-source';
import { init, initFromQuery, openSource, sourcesOf, statesOfRows, uncomment } from '@/test/support/attach';
import { createDatabase, fixture } from '@/test/support/database';
import { startPostgresServer } from '@/test/support/server';

const cases = parse(fixture('relay-queries.yaml'));
const stateOf = (row) => row.split(',')[0];

function tableOf({ columns, rows, setup = '' }) {
  const values = rows.map(
    (row, index) => `(${index + 1}, '{"state": 1}', now() - interval '1h', ${row.replace(/^\w+,/, '')})`,
  );
  return `set timezone = 'UTC';
    create table outbox (id bigint primary key, payload jsonb, created_at timestamptz not null, ${columns});
    insert into outbox values ${values.join(', ')}; ${setup}`;
}

test.each(cases)('$name', async (one) => {
  const { url, sql } = await createDatabase(tableOf(one));
  const source = sourcesOf(uncomment(await initFromQuery(url, one.query, one.values))).outbox;
  const states = one.rows.map(stateOf);
  expect(await statesOfRows(source)).toEqual(states);
  expect(source).toMatchObject(one.settings ?? {});
  if (one.assumes) expect(source.assumptions).toContainEqual(expect.stringContaining(one.assumes));

  const opened = await openSource('outbox', source);
  const { checks } = await examineSource(opened, new Date()).finally(() => opened.outbox.close());
  expect(checks.filter(({ severity }) => severity === 'error')).toEqual([]);

  const repaired = states.map((state) => state === 'dead' || state === 'inFlight');
  if (one.hasNoReplay) expect(source.replay).toBeUndefined();
  if (!repaired.includes(true) || one.hasNoReplay) return;
  const before = await sql`select id, payload, created_at from outbox order by id`;
  await sql.unsafe(
    `update outbox set ${source.replay.set} where id in (${states.flatMap((_, index) => (repaired[index] ? [index + 1] : []))})`,
  );
  expect(await sql`select id, payload, created_at from outbox order by id`).toEqual(before);
  expect(await statesOfRows(source)).toEqual(
    states.map((state, index) => (repaired[index] && !one.staysDead ? 'pending' : state)),
  );
});

describe('a query that cannot be used as it is', () => {
  const database =
    createDatabase(`create table outbox (id int primary key, payload text, status text, attempts int, tried_at timestamptz);
    create table "Jobs" (id int primary key, done boolean not null)`);

  test.each([
    [
      'select * from outbox where status = ? and attempts < :most limit ?',
      {},
      /--param 1=VALUE +for status = \$1\n +--param most=VALUE +for attempts < :most$/,
    ],
    ['select * from outbox where status = $1', { 2: 'new' }, /has no parameter 2\. It has 1\./],
    [
      "select * from outbox where status = 'new' and attempts < :most",
      { most: 'five' },
      /--param most does not fit `attempts < 'five'`.*invalid input syntax for type integer/,
    ],
    ['select * from outbox where status in (?)', { 1: '1,2' }, /--param 1 does not fit `status IN \(1, 2\)`/],
    [
      'select * from outbox where tried_at < now() - $1::interval',
      { 1: 'soon' },
      /--param 1 does not fit .*type interval/,
    ],
    ['select * from outbox where status = = 1', {}, /not valid SQL: syntax error at or near "="/],
    ['select * from claim_batch(10)', {}, /paste the statement that is inside the function/],
    ['select * from ${table} where done', {}, /has \$\{table\} in place of a table/],
    ['select * from Jobs where not done', {}, /reads jobs, which this database does not have/],
    ['vacuum outbox', {}, /has no SELECT, UPDATE or DELETE/],
    ["insert into outbox values (1, 'a')", {}, /takes no rows from it/],
  ])('%s', async (query, values, message) => {
    await expect(initFromQuery((await database).url, query, values)).rejects.toThrow(message);
  });

  test('a value may have the quotes that a log gives it', async () => {
    const printed = await initFromQuery((await database).url, 'select * from outbox where status = ?', {
      1: "'new'",
    });
    expect(sourcesOf(printed).outbox.states.pending).toBe("status = 'new'");
  });

  test('a value stays a value, and a table of any name is taken beside those that look like outboxes', async () => {
    const { url } = await database;
    const hostile = sourcesOf(
      await initFromQuery(url, 'select * from outbox where status = $1', { 1: "x' or true --" }),
    );
    expect(hostile.outbox.states.pending).toBe("status = 'x'' or true --'");
    expect(Object.keys(sourcesOf(await initFromQuery(url, 'select * from "Jobs" where not done')))).toEqual([
      'outbox',
      'Jobs',
    ]);
    await expect(initFromQuery(url, 'select * from "Jobs"', {}, ['outbox'])).rejects.toThrow(
      'which --table does not name',
    );
  });
});

test("a relay's query that the server shows is offered without the data in it, and maps the table", async () => {
  const { url } =
    await createDatabase(`create table outbox (id int primary key, payload text, tenant text, status text, attempts int not null);
    insert into outbox values (1, '', '', 'new', 1), (2, '', '', 'new', 5)`);
  const [relay, application] = [postgres(url, { max: 1 }), postgres(url, { max: 1 })];
  await relay.unsafe(`select * from outbox /* user=ada */ where status = 'new' and attempts < 5 and tenant <> 'acme'
    order by id limit 10 for update skip locked`);
  await application.unsafe("select * from outbox where id = 1 and status = 'new' limit 1");
  const printed = await init(url).finally(() => Promise.all([relay.end(), application.end()]));

  const offers = [...printed.matchAll(/--relay-query "(.*)"$/gm)].map(([, query]) => query);
  expect(offers).toEqual([
    "select * from outbox where status = 'new' and attempts < 5 and tenant <> :value1 order by id limit 10 for update skip locked",
  ]);
  expect(await statesOfRows(sourcesOf(await initFromQuery(url, offers[0])).outbox)).toEqual([
    'pending',
    'dead',
  ]);
});

test('a query that only pg_stat_statements remembers is offered with its constants as parameters', async () => {
  const server = await startPostgresServer(["shared_preload_libraries='pg_stat_statements'"]);
  onTestFinished(() => server.remove());
  const { url } = await createDatabase(
    `create extension pg_stat_statements;
    create table outbox (id int primary key, payload text, status text, locked_at timestamptz); insert into outbox values (1, '', 'new', now())`,
    server.url,
  );
  const relay = postgres(url, { max: 1 });
  await relay.unsafe(
    "select id from outbox where status = 'new' and (locked_at is null or locked_at < now() - interval '5 min') limit 10",
  );
  await relay.end();

  const [, offer] = /--relay-query '(.*)'$/m.exec(await init(url));
  await expect(initFromQuery(url, offer)).rejects.toThrow('--param 1=VALUE');
  const { outbox } = sourcesOf(await initFromQuery(url, offer, { 1: 'new', 2: '5 min' }));
  expect(outbox.columns.leaseUntil).toBe("locked_at + '5 min'::interval");
  expect(await statesOfRows(outbox)).toEqual(['inFlight']);
});
