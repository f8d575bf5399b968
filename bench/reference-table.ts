import postgres from 'postgres';
import { ordersMapping, ordersTable } from '@/test/support/orders';

const errors = [
  "'connect ETIMEDOUT 10.0.' || n % 250 || '.7:5672'",
  "'HTTP 503 from https://billing.example.com/v1/charges/' || n",
  "'HTTP 401 from https://billing.example.com/v1/charges/' || n",
  "'java.net.SocketTimeoutException: Read timed out after ' || n % 9000 || ' ms'",
  "'no route for message ' || md5(n::text)::uuid",
  "'Message of ' || n || ' bytes is too large'",
  '\'duplicate key value violates unique constraint "charges_pkey" (SQLSTATE 23505)\'',
  "'channel ' || n % 64 || ' closed at ' || now()",
];

export const sentDays = 30;

/** 2% dead, one to a page, which is the costly layout; the newest 4% pending; the rest sent over 30 days. */
function rowsStatement(rows) {
  const finished = rows * 0.96;
  return `
    insert into outbox (id, aggregate_id, event_type, payload, occurred_at, published_at, status, attempt_count, last_error, next_attempt_at)
    select n, n / 4, (array['OrderPlaced', 'OrderPaid', 'OrderShipped'])[1 + n % 3],
      ('{"orderId":' || n / 4 || ',"total":' || n % 9999 || '.50,"reference":"' || md5(n::text) || '","note":"${'x'.repeat(110)}"}')::json,
      at, case when status = 'sent' then at + interval '200 ms' end, status, (status <> 'pending')::int,
      case when status = 'dead' then case n / 48 % 8 ${errors.map((error, index) => `when ${index} then ${error}`).join(' ')} end end, at
    from generate_series(1, ${rows}) n,
      lateral (select case when n > ${finished} then 'pending' when n % 48 = 0 then 'dead' else 'sent' end as status,
        now() - interval '1 hour' - greatest(1 - n / ${finished}.0, (1 - n / ${rows}.0) / 100) * interval '${sentDays} days' as at) fate;
    select setval('outbox_id_seq', ${rows});
    create index on outbox (occurred_at, id) where status = 'pending';
    create index on outbox (next_attempt_at) where status = 'pending';
    create index on outbox (occurred_at, id) where status = 'processing';
    create index on outbox (occurred_at, id) where status = 'dead';
    create index on outbox (occurred_at, id) where status = 'discarded';
    grant select, insert, update, delete on outbox to console;`;
}

const urlOf = (server, database, username = 'postgres') =>
  Object.assign(new URL(server.url), { pathname: `/${database}`, username }).href;

export const connectTo = (server, database) =>
  postgres(urlOf(server, database), { max: 1, idle_timeout: 1, onnotice: () => {} });

export async function streamDeadRows(sql) {
  for await (const page of sql`select * from outbox where status = 'dead'`.cursor(5000)) page.at(-1);
}

/** Builds the table once. `reset` gives each side of a comparison a fresh copy of it, just after a checkpoint. */
export async function buildReferenceTable(server, rows) {
  const admin = connectTo(server, 'postgres');
  const [original, name] = [`original_${rows}`, `outbox_${rows}`];
  await admin.unsafe(`create database ${original}`);
  const builder = connectTo(server, original);
  await builder.unsafe(
    `${ordersTable} alter table outbox set (autovacuum_enabled = off); ${rowsStatement(rows)}`,
  );
  await builder`vacuum (freeze, analyze) outbox`;
  await builder.end();
  const [{ version }] = await admin`select current_setting('server_version_num')::int as version`;
  let sql;
  const table = {
    rows,
    url: urlOf(server, name),
    source: { ...ordersMapping, url: urlOf(server, name, 'console'), approval: { approvers: 0 } },
    sql: (text) => sql.unsafe(text),
    async reset() {
      await sql?.end();
      await admin.unsafe(`drop database if exists ${name} with (force)`);
      await admin.unsafe(
        `create database ${name} template ${original} ${version >= 150000 ? 'strategy file_copy' : ''}`,
      );
      sql = connectTo(server, name);
      await sql`select count(*) from outbox`;
    },
    /** What the console's role, or with `postgres` the baseline, has had the server do during `work`. */
    async costOf(role, work) {
      await admin`select pg_stat_statements_reset()`;
      await work();
      const [cost] = await admin`
        select coalesce(sum(shared_blks_hit + shared_blks_read), 0)::float8 as buffers, coalesce(sum(calls), 0)::float8 as statements
        from pg_stat_statements where userid = ${role}::regrole and dbid = (select oid from pg_database where datname = ${name})`;
      return cost;
    },
    /** Where the time of `work` goes: the console's statements in the source and in the store, and its own process. */
    async profile(app, work) {
      await admin`select pg_stat_statements_reset()`;
      const cpuBefore = app.cpuSeconds();
      await work();
      const [{ source, store }] = await admin`
        select sum(total_exec_time) filter (where userid = 'console'::regrole) / 1000 as source,
          sum(total_exec_time) filter (where datname like 'test%') / 1000 as store
        from pg_stat_statements join pg_database on oid = dbid`;
      return `source ${source.toFixed(1)} s, store ${store.toFixed(1)} s, console ${(app.cpuSeconds() - cpuBefore).toFixed(1)} s`;
    },
  };
  await table.reset();
  return table;
}
