import { sql } from 'drizzle-orm';
import postgres from 'postgres';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { sources } from '@/db/schema/sources';
import { openStore } from '@/db/store';
import { connect } from '@/outbox/postgres/connection';
import { createDatabase } from '@/test/support/database';
import { startPgBouncer } from './pgbouncer';
import { startTlsServer } from './tls-server';

async function asSource(url, query) {
  const connection = connect({ url });
  return (await connection.read((transaction) => transaction.rows(query)).finally(connection.close))[0];
}

async function asStore(url, query) {
  const { store, close } = await openStore(url, 7000);
  return (await store.execute(query).finally(close))[0];
}

describe('TLS', () => {
  let tls;
  beforeAll(async () => {
    tls = await startTlsServer();
    const server = postgres(`${tls.url}?sslmode=require`);
    await server.unsafe('create role certified login superuser; create role plain login superuser');
    await server.end();
    return tls.remove;
  });
  const own = sql`select ssl, client_dn from pg_stat_ssl where pid = pg_backend_pid()`;
  const urlWith = (query, role = 'postgres') =>
    `${tls.url.replace('postgres@', `${role}@`)}?${query.replace(/FILE\/([\w.-]+)/g, (_, name) => tls.file(name))}`;

  describe.for([
    ['a source', asSource],
    ['the store', asStore],
  ])('of %s', ([, ask]) => {
    test.for([
      '',
      'sslmode=no-verify',
      'ssl=true&sslfactory=org.postgresql.ssl.NonValidatingFactory',
      'ssl=true&sslrootcert=FILE/ca.crt',
      'sslaccept=strict&sslcert=FILE/ca.crt',
      'sslmode=require&sslaccept=accept_invalid_certs&sslcert=FILE/other-ca.crt',
      'sslmode=require&ssl_min_protocol_version=TLSv1.3',
    ])('"%s" encrypts', async (query) => {
      expect(await ask(urlWith(query), own)).toEqual({ ssl: true, client_dn: null });
    });

    test.for([
      'ssl=true',
      'sslaccept=strict&sslcert=FILE/other-ca.crt',
      'sslmode=verify-ca&sslcert=FILE/certified.crt&sslkey=FILE/certified.key',
    ])('"%s" checks the certificate', async (query) => {
      await expect(ask(urlWith(query), own)).rejects.toThrow('not signed by a trusted CA');
    });

    test.for([
      'sslcert=FILE/certified.crt&sslkey=FILE/locked.key',
      'sslcert=FILE/certified.crt&sslkey=FILE/locked.pk8',
      'sslidentity=FILE/locked.p12&sslcert=FILE/ca.crt&sslaccept=strict',
    ])('sslpassword unlocks %s', async (query) => {
      const withPassword = (password) => ask(urlWith(`${query}&sslpassword=${password}`, 'certified'), own);
      expect(await withPassword('s3cret')).toEqual({ ssl: true, client_dn: '/CN=certified' });
      await expect(withPassword('wrong')).rejects.toThrow('Check `sslpassword`');
    });
  });

  test('a store that is let in only without TLS still opens, unless TLS was asked for', async () => {
    expect(await asStore(urlWith('', 'plain'), own)).toMatchObject({ ssl: false });
    await expect(asStore(urlWith('sslmode=require', 'plain'), own)).rejects.toThrow('pg_hba.conf');
  });
});

describe('PgBouncer', () => {
  async function pooled(ddl, settings) {
    const database = await createDatabase(ddl);
    const pgBouncer = await startPgBouncer(database.url, settings);
    onTestFinished(pgBouncer.stop);
    return { ...database, url: pgBouncer.url };
  }

  test.for([
    ['in session mode', ['pool_mode = session', 'default_pool_size = 20']],
    [
      'that drops the settings which it does not know',
      [
        'pool_mode = session',
        'default_pool_size = 20',
        'ignore_startup_parameters = synchronous_commit, idle_in_transaction_session_timeout',
      ],
    ],
    ['in transaction mode', []],
  ])('the store migrates and keeps its guarantees behind one %s', async ([, settings]) => {
    const { url } = await pooled(
      `do $$ begin execute format('alter database %I set synchronous_commit = off', current_database()); end $$`,
      settings,
    );
    const replicas = await Promise.all(
      [1, 2].map(() => openStore(`${url}?schema=public&pgbouncer=true`, 7000)),
    );
    const [{ store }] = replicas;
    const inForce = sql`select current_setting('synchronous_commit') as commits,
      current_setting('idle_in_transaction_session_timeout') as idle, current_setting('TimeZone') as zone`;
    const answers = await Promise.all([
      ...Array.from({ length: 12 }, () => store.execute(inForce)),
      store.transaction((inner) => inner.execute(inForce), { isolationLevel: 'repeatable read' }),
    ]);
    for (const [row] of answers) expect(row).toEqual({ commits: 'on', idle: '7s', zone: 'UTC' });

    await store.insert(sources).values({ id: 'orders', name: 'orders' });
    await expect(store.insert(sources).values({ id: 'orders', name: 'orders' })).rejects.toThrow();
    expect(await replicas[1].store.select({ name: sources.name }).from(sources)).toEqual([
      { name: 'orders' },
    ]);
    await Promise.all(replicas.map(({ close }) => close()));
  });

  test.for(['schema=sales&pgbouncer=true', 'options=-csearch_path%3Dsales&statement_timeout=5'])(
    'a source with %s reads that schema, and leaves no search path behind',
    async (query) => {
      const { url } = await pooled('create schema sales', ['default_pool_size = 1']);
      const schema = sql`select current_schema()::text as name`;
      expect(await asSource(`${url}?${query}`, schema)).toEqual({ name: 'sales' });
      expect(await asSource(url, schema)).toEqual({ name: 'public' });
    },
  );

  test('a setting that it refuses is named', async () => {
    const { url } = await pooled('');
    await expect(asSource(`${url}?work_mem=5MB`, sql`select 1`)).rejects.toThrow(/work_mem.*Remove it/);
  });
});
