import { writeFileSync } from 'node:fs';
import path from 'node:path';
import postgres from 'postgres';
import { describe, expect, onTestFinished, test } from 'vitest';
import { stringify } from 'yaml';
import { createLibraryTables } from '@/test/presets/cases';
import { init, openSource, sourcesOf, uncomment } from '@/test/support/attach';
import { createDatabase, fixture } from '@/test/support/database';
import { createOrders } from '@/test/support/orders';
import { freePort, startPostgresServer } from '@/test/support/server';
import { examineSource } from './examine-source';

async function examine(settings) {
  const source = await openSource('orders', settings);
  const { checks } = await examineSource(source, new Date()).finally(() => source.outbox.close());
  return checks;
}

/** The errors and warnings of a source as a config gives it, apart from index advice. */
async function problems(source) {
  const checks = await examine(sourcesOf(stringify({ sources: { source } })).source);
  return checks.filter(
    ({ code, severity }) => code !== 'indexes' && (severity === 'error' || severity === 'warning'),
  );
}

const problem = (code, severity, message, sql = null) => ({
  code,
  severity,
  message: expect.stringMatching(message),
  sql,
});

test('a sound source has no problems', async () => {
  const { source, add } = await createOrders({ retention: { keep: '7d' } });
  await add(3, { status: "(array['pending', 'dead', 'sent'])[n]" });
  expect(await problems(source)).toEqual([]);
});

test('the worst case of connections is compared with what the server and the role allow', async () => {
  const { source, roleUrl, sql } = await createOrders();
  const url = await roleUrl('select on outbox');
  const opened = await openSource(
    'orders',
    sourcesOf(stringify({ sources: { source: { ...source, url } } })).source,
  );
  onTestFinished(() => opened.outbox.close());
  const warnings = async (demand) =>
    (await examineSource(opened, new Date(), demand)).checks
      .filter(({ code, severity }) => code === 'connection' && severity === 'warning')
      .map(({ message }) => message);

  expect(await warnings({ maxConnections: 5, replicas: 2 })).toEqual([]);
  expect(await warnings({ maxConnections: 500, replicas: 3 })).toEqual([
    expect.stringMatching(/at most 1,500 connections .*3 replicas.*max_connections allows \d+/),
  ]);
  await sql.unsafe(`alter role ${new URL(url).username} connection limit 8`);
  expect(await warnings({ maxConnections: 5, replicas: 2 })).toEqual([
    expect.stringMatching(/at most 10 .*the role's CONNECTION LIMIT allows 8/),
  ]);
});

test('what init prints passes, as it stands and uncommented', async () => {
  const { url } = await createDatabase(fixture('hand-made.sql'));
  const printed = await init(url);
  for (const sources of [sourcesOf(printed), sourcesOf(uncomment(printed))]) {
    const checks = (await Promise.all(Object.values(sources).map(examine))).flat();
    expect(checks.filter(({ severity }) => severity === 'error')).toEqual([]);
    expect(checks).toContainEqual(problem('unclassified', 'warning', /No state is mapped/));
    expect(checks).toContainEqual(problem('assumptions', 'note', /integer codes/));
  }
});

describe('the mapping', () => {
  test('each fragment that does not compile is named', async () => {
    const { source } = await createOrders();
    const columns = {
      createdAt: 'attempt_count',
      type: 'event_typ',
      attempts: 'last_error',
      error: 'max(last_error)',
    };
    expect(
      await problems({
        ...source,
        columns,
        states: { pending: 'status', dead: "status = 'dead", sent: 'true' },
      }),
    ).toEqual([
      problem('fragments', 'error', /`columns.createdAt`.*epoch: ms/),
      problem('fragments', 'error', /`columns.type`.*"event_typ" does not exist/),
      problem('fragments', 'error', /`columns.attempts`/),
      problem('fragments', 'error', /`columns.error`.*aggregate/),
      problem('fragments', 'error', /`states.pending`.*must be type boolean/),
      problem('fragments', 'error', /`states.dead`.*unterminated/),
    ]);
  });

  test('a repair that does not compile is named, even while its grant is missing', async () => {
    const { source, roleUrl } = await createOrders({ writable: false });
    const repairs = { replay: { set: ["attempt_count = 'none'"] }, discard: { set: ['gone = true'] } };
    expect(await problems({ ...source, ...repairs, url: await roleUrl('select on outbox') })).toEqual([
      problem('repairs', 'error', /`replay` would fail.*integer/),
      problem('repairs', 'error', /`discard` would fail.*no column gone/),
    ]);
  });

  test('states that overlap, and rows that are in none', async () => {
    const { source, add } = await createOrders({ where: "event_type <> 'Other'" });
    await add(2, { attempt_count: '9' });
    await add(3, { status: "'on hold'" });
    await add(1, { status: "'foreign'", event_type: "'Other'" });
    expect(await problems({ ...source, states: { ...source.states, dead: 'attempt_count > 5' } })).toEqual([
      problem('overlap', 'error', /^2 rows .* `states.dead` and `states.pending` .* key 1\.$/),
      problem('unclassified', 'warning', /^3 rows .* Seen: status = 'on hold'\./),
    ]);
  });

  test('times in the future point to the zone, and the right zone clears them', async () => {
    const { source, add, sql } = await createOrders();
    await sql`alter table outbox alter occurred_at type timestamp`;
    await add(2, { occurred_at: "now() at time zone 'Asia/Tokyo'" });
    expect(await problems(source)).toEqual([
      problem('times', 'warning', /`columns.createdAt`.* 2 rows, by up to 9 hours.*`timezone`/),
    ]);
    expect(await problems({ ...source, timezone: 'Asia/Tokyo' })).toEqual([]);
  });

  test('an epoch in the wrong unit', async () => {
    const { url } = await createDatabase(
      'create table outbox as select 1 as id, (extract(epoch from now()) * 1e6)::bigint as made; alter table outbox add primary key (id)',
    );
    const source = (column, epoch) => ({
      url,
      table: 'outbox',
      states: { pending: true },
      columns: { createdAt: { column, epoch } },
    });
    expect(await problems(source('made', 's'))).toEqual([
      problem('times', 'warning', /further than any time zone/),
    ]);
    expect(await problems(source('made / 1000', 'us'))).toEqual([problem('times', 'warning', /1970s/)]);
    expect(await problems(source('made', 'us'))).toEqual([]);
  });

  test('a preset names the column that does not match', async () => {
    const { url } = await createDatabase(
      'create table outbox (id uuid primary key, aggregatetype text, aggregate_id text, type text, payload jsonb)',
    );
    expect(await problems({ url, preset: 'debezium', table: 'outbox' })).toEqual([
      problem('table', 'error', /debezium needs the column aggregateid/),
    ]);
  });

  test("a preset's queue that does not exist is not taken for an empty one", async () => {
    const { url } = await createLibraryTables({ tables: 'pg-boss' });
    expect(await problems({ url, preset: 'pg-boss', with: { queue: 'mial' } })).toEqual([
      problem('table', 'warning', /mial/),
    ]);
  });
});

describe('access', () => {
  test('the least grants, one step at a time, until nothing is missing', async () => {
    const database = await createOrders({
      table: '"Shop".outbox',
      discard: undefined,
      retention: { keep: '7d' },
    });
    await database.sql.unsafe('create schema "Shop"; alter table outbox set schema "Shop"');
    const source = { ...database.source, url: await database.roleUrl() };
    const role = new URL(source.url).username;
    const mend = async () => {
      const grants = (await problems(source)).map(({ sql }) => sql).join('\n');
      await database.sql.unsafe(grants);
      return grants.replaceAll(role, 'app').split('\n');
    };
    expect(await mend()).toEqual([
      'GRANT USAGE ON SCHEMA "Shop" TO app;',
      'GRANT SELECT ON "Shop".outbox TO app;',
    ]);
    expect(await mend()).toEqual([
      'GRANT UPDATE (status, attempt_count, next_attempt_at) ON "Shop".outbox TO app;',
      'GRANT DELETE ON "Shop".outbox TO app;',
    ]);
    expect(await problems(source)).toEqual([]);
    expect(await examine(sourcesOf(stringify({ sources: { source } })).source)).toContainEqual(
      problem('grants', 'note', /A restore/, `GRANT INSERT ON "Shop".outbox TO ${role};`),
    );
  });

  test('a read-only source needs SELECT alone', async () => {
    const { source, roleUrl } = await createOrders({ writable: false });
    expect(await problems({ ...source, url: await roleUrl() })).toEqual([
      problem(
        'grants',
        'error',
        /may not read public.outbox/,
        expect.stringMatching(/^GRANT SELECT ON public.outbox TO role_\w+;$/),
      ),
    ]);
    expect(await problems({ ...source, url: await roleUrl('select on outbox') })).toEqual([]);
  });

  test('row-level security is an error until it is accepted', async () => {
    const { source, sql, roleUrl } = await createOrders({ writable: false });
    await sql`alter table outbox enable row level security`;
    const url = await roleUrl('select on outbox');
    expect(await problems({ ...source, url })).toEqual([
      problem('row-security', 'error', /rowSecurity: accept/, expect.stringContaining('BYPASSRLS')),
    ]);
    expect(await problems({ ...source, url, rowSecurity: 'accept' })).toEqual([
      problem('row-security', 'warning', /only the rows that it sees/),
    ]);
  });

  test('a source that is down, or whose table is missing, says so', async () => {
    const { source } = await createOrders();
    const down = await problems({
      ...source,
      url: `postgres://app:s3cret@127.0.0.1:${await freePort()}/shop`,
    });
    expect(down).toEqual([problem('connection', 'error', /^(?!.*s3cret).*ECONNREFUSED/)]);
    expect(await problems({ ...source, table: 'outbux' })).toEqual([
      problem('table', 'error', /outbux does not exist/),
    ]);
  });

  test('a locked table is neither passed nor blamed', async () => {
    const { source } = await createOrders();
    const locker = postgres(source.url, { max: 1 });
    await locker.unsafe('begin; lock outbox');
    expect(await problems(source).finally(() => locker.end())).toEqual([
      problem('fragments', 'warning', /could not be checked.*lock timeout/),
    ]);
  });
});

describe('the table', () => {
  test('triggers and cascading foreign keys', async () => {
    const { source, sql } = await createOrders();
    await sql.unsafe(`create table receipts (outbox_id bigint references outbox on delete cascade);
      create trigger quiet before update on outbox for each row execute function suppress_redundant_updates_trigger()`);
    expect(await problems(source)).toEqual([
      problem('triggers', 'warning', /quiet runs on each update/),
      problem('cascades', 'warning', /deletes rows of receipts/),
    ]);
    expect(await problems({ ...source, retention: { keep: '7d' } })).toContainEqual(
      problem('repairs', 'error', /`retention` cannot run/),
    );
  });

  test('a view is read-only, and says so', async () => {
    const { source, sql } = await createOrders({ table: 'recent', key: ['id'] });
    await sql`create view recent as table outbox`;
    expect(await problems(source)).toEqual([
      problem('table', 'warning', /public.recent is a view, so it is read-only/),
    ]);
  });

  test('so is a standby', async () => {
    const server = await startPostgresServer();
    onTestFinished(() => server.remove());
    const { source, sql } = await createOrders({}, server.url);
    await sql.end();
    await server.stop('SIGINT');
    writeFileSync(path.join(server.folder, 'standby.signal'), '');
    await server.start();
    await expect
      .poll(() => problems(source))
      .toEqual([problem('connection', 'warning', /standby, so the source is read-only/)]);
  });
});
