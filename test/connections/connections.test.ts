import { copyFileSync, mkdirSync } from 'node:fs';
import path from 'node:path';
import { sql } from 'drizzle-orm';
import postgres from 'postgres';
import { afterEach, beforeAll, describe, expect, test, vi } from 'vitest';
import { connect } from '@/outbox/postgres/connection';
import { parseConfig } from '@/server/config/load-config';
import { scratchFolder } from '@/test/support/console-process';
import { startOperatedConsole } from '@/test/support/operated-console';
import { createOrders } from '@/test/support/orders';
import { startPgBouncer } from './pgbouncer';
import { startTlsServer } from './tls-server';

let tls;
beforeAll(async () => {
  tls = await startTlsServer();
  return tls.remove;
});

describe('TLS', () => {
  afterEach(() => vi.unstubAllEnvs());

  async function isEncrypted(query, host = '127.0.0.1') {
    const connection = connect({ url: `${tls.url.replace('127.0.0.1', host)}${query && `?${query}`}` });
    const own = sql`select ssl from pg_stat_ssl where pid = pg_backend_pid()`;
    const [{ ssl }] = await connection.read((transaction) => transaction.rows(own)).finally(connection.close);
    return ssl;
  }
  const untrusted = "The server's certificate is not signed by a trusted CA";

  test.for(['', 'sslmode=prefer', 'sslmode=require'])('"%s" encrypts without a CA', async (query) => {
    expect(await isEncrypted(query)).toBe(true);
  });

  test.for(['require', 'verify-ca', 'verify-full'])('%s checks the CA that it is given', async (mode) => {
    expect(await isEncrypted(`sslmode=${mode}&sslrootcert=${tls.ca}`)).toBe(true);
    await expect(isEncrypted(`sslmode=${mode}&sslrootcert=${tls.otherCa}`)).rejects.toThrow(untrusted);
  });

  test.for(['verify-ca', 'verify-full'])('%s does not trust a private CA unasked', async (mode) => {
    await expect(isEncrypted(`sslmode=${mode}`)).rejects.toThrow(untrusted);
  });

  test("only verify-full checks the host's name", async () => {
    const ca = `sslrootcert=${encodeURIComponent(tls.ca)}`;
    expect(await isEncrypted(`${ca}&sslmode=verify-ca`, 'localhost')).toBe(true);
    await expect(isEncrypted(`${ca}&sslmode=verify-full`, 'localhost')).rejects.toThrow(
      'Connect by a name that the certificate has',
    );
  });

  test('the CA can come from PGSSLROOTCERT or ~/.postgresql/root.crt', async () => {
    const home = scratchFolder();
    mkdirSync(path.join(home, '.postgresql'));
    copyFileSync(tls.ca, path.join(home, '.postgresql/root.crt'));
    vi.stubEnv('HOME', home);
    expect(await isEncrypted('sslmode=verify-full')).toBe(true);

    vi.stubEnv('PGSSLMODE', 'verify-full').stubEnv('PGSSLROOTCERT', tls.otherCa);
    await expect(isEncrypted('')).rejects.toThrow(untrusted);
    expect(await isEncrypted(`sslrootcert=${tls.ca}`)).toBe(true);
  });

  test('a missing CA file, a refusal of plain text and a misspelt mode each name their cause', async () => {
    await expect(isEncrypted(`sslmode=verify-full&sslrootcert=${tls.ca}.old`)).rejects.toThrow(
      /no such file.*ca\.crt\.old.*`sslrootcert`/,
    );
    await expect(isEncrypted('sslmode=disable')).rejects.toThrow(/no pg_hba.conf entry/);
    expect(() =>
      parseConfig(`sources: { a: { table: t, url: '${tls.url}?sslmode=verify_full' } }`, 'f'),
    ).toThrow(
      'f:1: sources.a.url: expected sslmode to be disable, allow, prefer, require, verify-ca or verify-full',
    );
  });
});

describe('the main flow', () => {
  const orders = {};
  let dashboard, pgBouncer;
  beforeAll(async () => {
    orders.pooled = await createOrders({ timezone: 'Asia/Tokyo' });
    orders.encrypted = await createOrders({}, `${tls.url}?sslmode=require`);
    for (const { add } of Object.values(orders)) {
      await add(3);
      // More than the first batch takes.
      await add(300, {
        status: "'dead'",
        last_error: "'Order ' || n || ' timed out'",
        payload: `'{"order": 7}'`,
      });
      await add(20, { status: "'sent'", published_at: "now() - interval '9 days'" });
    }
    pgBouncer = await startPgBouncer(orders.pooled.url);
    const verifying = (ca) => orders.encrypted.url.replace('require', `verify-full&sslrootcert=${ca}`);
    dashboard = await startOperatedConsole({
      pooled: { ...orders.pooled.source, url: pgBouncer.url },
      encrypted: { ...orders.encrypted.source, url: verifying(tls.ca) },
      untrusted: { ...orders.encrypted.source, url: verifying(tls.otherCa) },
    });
    return async () => {
      await dashboard.stop();
      await pgBouncer.stop();
    };
  }, 120_000);

  test.concurrent.for([
    ['through PgBouncer in transaction mode', 'pooled'],
    ['over TLS with verify-full', 'encrypted'],
  ])('works %s', { timeout: 120_000 }, async ([, source]) => {
    await dashboard.expectFigures(source, { backlog: 3, dead: 300 });
    const { items } = await dashboard.get(`/sources/${source}/messages?state=dead&limit=2`);
    expect(await dashboard.get(`/sources/${source}/messages/${items[1].id}?state=dead`)).toMatchObject({
      payload: '{"order": 7}',
    });
    expect((await dashboard.get(`/sources/${source}/causes`)).items).toMatchObject([{ count: 300 }]);

    expect((await dashboard.operate(source, 'replay', { state: 'dead' })).counts.applied).toBe(300);
    const purge = await dashboard.operate(source, 'purge', { olderThan: '7d' });
    expect(await orders[source].statuses()).toEqual({ pending: 303 });
    await dashboard.operate(source, 'restore', { operation: purge.id });
    expect(await orders[source].statuses()).toEqual({ pending: 303, sent: 20 });
  });

  test("leaves nothing behind on the pooler's server connections", async () => {
    const state = (session) => session`
      select current_setting('statement_timeout') as timeout, current_setting('TimeZone') as zone,
        current_setting('row_security') as row_security, current_setting('transaction_read_only') as read_only,
        (select count(*)::int from pg_prepared_statements where statement not like '%pg_prepared_statements%') as prepared,
        (select count(*)::int from pg_locks where locktype = 'advisory' and pid = pg_backend_pid()) as locks`;
    const application = postgres(pgBouncer.url, { prepare: false, max: 1 });
    const [untouched] = await state(orders.pooled.sql);
    for (let turn = 0; turn < 4; turn += 1)
      expect((await state(application))[0]).toEqual({ ...untouched, prepared: 0 });
    await application.end();
  });

  test('a source with the wrong CA is unreachable, and says why', async () => {
    await expect
      .poll(async () => (await dashboard.get('/sources/untrusted')).findings)
      .toMatchObject([{ code: 'unreachable' }]);
    const health = await dashboard.get('/sources/untrusted');
    expect(health.backlog).toMatchObject({ value: null, quality: 'unknown' });
    expect(JSON.stringify(health.findings)).toContain('not signed by a trusted CA');
  });
});
