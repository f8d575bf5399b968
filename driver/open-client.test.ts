import { sql } from 'drizzle-orm';
import { beforeAll, describe, expect, test } from 'vitest';
import { postgresUrl, storeUrl } from '@/contract/config/values';
import { openStore } from '@/db/store';
import { addressOf } from '@/outbox/postgres/address';
import { connect } from '@/outbox/postgres/connection';
import { createDatabase } from '@/test/support/database';
import { openClient } from './open-client';

let database, host, port, name;
beforeAll(async () => {
  database = await createDatabase('create schema "Tenant"; create schema sales');
  ({ hostname: host, port } = new URL(database.url));
  name = new URL(database.url).pathname.slice(1);
});

const filledIn = (text) =>
  text
    .replace(/\bAT\b/, `${host}:${port}/${name}`)
    .replace('HOST', host)
    .replace('PORT', port)
    .replace('NAME', name);

async function ask(pasted, query) {
  const connection = connect({ url: postgresUrl.parse(filledIn(pasted)) });
  const [row] = await connection.read((transaction) => transaction.rows(query)).finally(connection.close);
  return Object.values(row)[0];
}

describe('what is pasted from an application connects', () => {
  const pasted = Object.entries({
    Prisma: 'postgresql://postgres@AT?schema=public&pgbouncer=true&connection_limit=1&pool_timeout=20',
    'a line of .env': 'DATABASE_URL="postgresql://postgres@AT?schema=public"',
    Doctrine: 'postgresql://postgres@AT?serverVersion=16&charset=utf8',
    "Doctrine's driver": 'pdo-pgsql://postgres@AT',
    PDO: 'pgsql:host=HOST;port=PORT;dbname=NAME;user=postgres',
    libpq:
      'postgres://postgres@AT?keepalives=1&keepalives_idle=30&gssencmode=disable&target_session_attrs=any',
    "libpq's pairs": "hostaddr=HOST port = PORT dbname='NAME' user=postgres connect_timeout=10",
    JDBC: 'jdbc:postgresql://AT?user=postgres&ssl=false&reWriteBatchedInserts=true&targetServerType=primary',
    Rails:
      'postgis://postgres@AT?pool=5&encoding=unicode&prepared_statements=false&schema_search_path=public',
    SQLAlchemy: 'postgresql+asyncpg://postgres@AT?prepared_statement_cache_size=0&ssl=prefer',
    Ecto: 'ecto://postgres@AT?ssl=false&pool_size=10&timeout=15000',
    'node-postgres':
      'postgres://postgres@AT?ssl=0&uselibpqcompat=true&statement_timeout=1&client_encoding=latin1',
    pgx: 'postgres://postgres@AT?sslmode=disable&pool_max_conns=10&default_query_exec_mode=simple_protocol',
    GORM: 'host=HOST user=postgres dbname=NAME port=PORT sslmode=disable TimeZone=Asia/Shanghai',
    Npgsql: 'Host=HOST;Port=PORT;Database=NAME;Username=postgres;SSL Mode=Prefer;Maximum Pool Size=20;',
  });

  test.for(pasted)('%s', async ([, text]) => {
    expect(await ask(text, sql`select current_database() || current_user || chr(8364)`)).toBe(
      `${name}postgres€`,
    );
    expect(addressOf(postgresUrl.parse(filledIn(text)))).toMatchObject({
      server: `${host}:${port}`,
      database: name,
    });
  });

  test('as the store too', async () => {
    for (const [, text] of pasted) {
      const { store, close } = await openStore(storeUrl.parse(filledIn(text)), 7000);
      const [row] = await store
        .execute(
          sql`select current_setting('TimeZone') as zone, current_setting('idle_in_transaction_session_timeout') as idle
            from (select count(*) from sources) _`,
        )
        .finally(close);
      expect(row, text).toEqual({ zone: 'UTC', idle: '7s' });
    }
  });
});

test.for([
  ['schema=Tenant', 'Tenant'],
  ['currentSchema=sales,public', 'sales'],
  ['search_path=sales', 'sales'],
  ['options=-c%20search_path%3Dsales%20-c%20work_mem%3D5MB', 'sales'],
  ['options=--search_path%3Dsales', 'sales'],
])('%s decides where a name without a schema leads', async ([query, schema]) => {
  expect(await ask(`postgres://postgres@AT?${query}`, sql`select current_schema()::text`)).toBe(schema);
  expect(addressOf(filledIn(`postgres://postgres@AT?${query}`)).searchPath).toContain(schema);
});

test("the server's own settings still reach it, and a key that is none is named", async () => {
  const url = 'postgres://postgres@AT?work_mem=5MB&app.tenant=7&application_name=ops&options=-c%20geqo%3Doff';
  const settings = sql`select string_agg(current_setting(name), ' ')
    from unnest(array['work_mem', 'app.tenant', 'application_name', 'geqo']) name`;
  expect(await ask(url, settings)).toBe('5MB 7 ops off');

  const named = /"pool_colour".*does not know this key of the URL/;
  await expect(ask('postgres://postgres@AT?pool_colour=red', sql`select 1`)).rejects.toThrow(named);
  await expect(openStore(`${database.url}?pool_colour=red`, 0)).rejects.toThrow(named);
});

test.for([
  ["host=db password='a b\\'c' sslpassword=s3cret", "a b'c"],
  ['host=db password=a/b?c@d&e;f', 'a/b?c@d&e;f'],
  ['Server=db;Password="a;""b"', 'a;"b'],
  ['jdbc:postgresql://db/shop?user=a&Password=a@b%26c&sslpassword=s3cret', 'a@b&c'],
  ['postgresql+psycopg://app:p@ss:w#rd@db/shop?sslpassword=s3cret', 'p@ss:w#rd'],
])('the password of %s is used to sign in, and no secret becomes a setting', ([pasted, password]) => {
  const { options } = openClient(postgresUrl.parse(pasted), {});
  expect([options.host, options.pass]).toEqual([['db'], password]);
  expect(Object.keys(options.connection)).toEqual(['application_name']);
});

test.for([
  [
    'postgres://db/shop?gssencmode=require',
    'the key gssencmode cannot be honoured: the console has no GSSAPI',
  ],
  ['postgres://db/shop?service=shop', 'the key service cannot be honoured'],
  ['postgres://db/shop?replication=database', 'the key replication cannot be honoured'],
  ['postgres://db/shop?api_key=s3cret', 'the key api_key cannot be honoured'],
  [
    'postgres://db/shop?sslmod=require',
    'the key sslmod cannot be honoured: remove it, or check its spelling',
  ],
  ['postgres://db/shop?hostaddr=127.0.0.1', 'the key hostaddr cannot be honoured beside a host'],
  ['postgres://db/shop?target_session_attrs=s3cret', 'expected target_session_attrs to be any, read-write'],
  ['jdbc:postgresql://db/shop?socketFactory=a.B', 'the key socketFactory cannot be honoured'],
  ['jdbc:postgresql://db/shop?sslfactory=a.B', 'the key sslfactory cannot be honoured'],
  ['jdbc:postgresql://db/shop?password=a&s3cret', 'write an & in the password as %26'],
  ['prisma+postgres://db/?api_key=s3cret', "use the database's direct URL"],
  ['mysql://app:s3cret@db/shop', 'expected a URL that starts with postgres://'],
  ["host=db password='s3cret", 'expected a URL that starts with postgres://'],
])('%s is refused with its cause, and without its secret', ([pasted, cause]) => {
  const { issues } = storeUrl.safeParse(pasted).error;
  expect(issues.map(({ message }) => message)).toEqual([expect.stringContaining(cause)]);
  expect(issues[0].message).not.toContain('s3cret');
});

test('the store names a schema that it cannot live in', () => {
  expect(storeUrl.safeParse('postgres://db/shop?schema=sales').error.message).toContain(
    'keeps its tables in public',
  );
});

test('a URL stays as written, since approvals are bound to its text', () => {
  for (const url of [
    'postgresql://a:b@DB:5432,[::1]/shop?ssl=true&',
    'postgres:///shop?host=/run/postgresql',
  ])
    expect(postgresUrl.parse(url)).toBe(url);
});

test('several hosts are kept in order', () => {
  for (const pasted of ['host=a,b port=1,2 dbname=shop', 'postgresql+psycopg2://u@/shop?host=a:1&host=b:2'])
    expect(addressOf(postgresUrl.parse(pasted))).toEqual({ server: 'a:1,b:2', database: 'shop' });
});
