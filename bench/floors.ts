// The least that each write must do, as bare loops with no console and no store. A target below its floor is out of reach.
import { setTimeout as sleep } from 'node:timers/promises';
import { gunzipSync, gzipSync } from 'node:zlib';
import postgres from 'postgres';
import { underLoad } from './load';
import { median, millisecondsOf, report } from './report';
import { isOld, update } from './writes';

/** Calls `work` with the condition for each window of the rows that a purge takes. */
async function inWindows(table, size, work) {
  for (let after = 0; after < table.rows / 4; after += size)
    await work(`id > ${after} and id <= ${after + size} and ${isOld}`);
}

/** A crash is settled by the id and version of each deleted row. */
function deleteWithVersions(table, sql) {
  return inWindows(table, 17_000, (guard) =>
    sql.unsafe(`with taken as (delete from outbox where ${guard} returning id::text, xmin::text)
      select json_agg(id) as ids, json_agg(xmin) as versions from taken`),
  );
}

async function deleteIntoChunks(table, sql, columns) {
  const chunks = [];
  const texts = columns.map(({ name }) => `${name}::text`);
  await inWindows(table, 3500, async (guard) => {
    const rows = await sql.unsafe(`delete from outbox where ${guard} returning ${texts}`);
    const lines = rows.map((row) => {
      const { id, message_id: messageId, aggregate_id: aggregate, event_type: type } = row;
      return JSON.stringify({ id, messageId, aggregate, type, createdAt: row.occurred_at, row });
    });
    if (lines.length > 0) chunks.push(gzipSync(lines.join('\n'), { level: 1 }));
  });
  return chunks;
}

async function insertFromChunks(sql, columns, chunks) {
  const values = columns.map(({ name, type }) => `${name}::${type}`);
  const arrays = columns.map((_, index) => `$${index + 1}::text[]`);
  const names = columns.map(({ name }) => name);
  for (const chunk of chunks) {
    const rows = String(gunzipSync(chunk))
      .split('\n')
      .map((line) => JSON.parse(line).row);
    await sql.unsafe(
      `insert into outbox select ${values} from unnest(${arrays}) as given (${names})`,
      names.map((name) => rows.map((row) => row[name])),
    );
  }
}

/** What a dry run reads, stores and searches. Nothing indexes the aggregate, so the search reads the whole table. */
async function freezeAndSearch(sql) {
  await sql.unsafe(`set max_parallel_workers_per_gather = 0;
    create table frozen (position bigint primary key, id text, version text, aggregate text);
    insert into frozen select row_number() over (), id, xmin, aggregate_id from outbox where status = 'dead';
    select count(*) from outbox join (select distinct aggregate from frozen) own on aggregate_id = aggregate where status = 'sent';
    drop table frozen`);
}

async function measureOnce(table, record) {
  let sql;
  async function onFreshCopy() {
    await sql?.end();
    await table.reset();
    sql = postgres(table.url, { max: 1 });
  }
  async function time(name, work) {
    await sql`checkpoint`;
    record(name, await millisecondsOf(work));
  }
  await onFreshCopy();
  const columns = await sql`select attname as name, format_type(atttypid, -1) as type from pg_attribute
    where attrelid = 'outbox'::regclass and attnum > 0 order by attnum`;
  await time('read', async () => {
    for await (const page of sql`select * from outbox where status = 'dead'`.cursor(5000)) page.at(-1);
  });
  await time('dryRun', () => freezeAndSearch(sql));
  await sql.unsafe(`create table purged as select * from outbox where ${isOld}`);
  await time('delete', () => sql.unsafe(`delete from outbox where ${isOld}`));
  await time('insert', () => sql`insert into outbox select * from purged`);
  await onFreshCopy();
  await time('purge', () => deleteWithVersions(table, sql));
  await onFreshCopy();
  let chunks;
  await time('archive', async () => (chunks = await deleteIntoChunks(table, sql, columns)));
  await time('restore', () => insertFromChunks(sql, columns, chunks));
  await sql.end();
}

/** Commits 100 rows at a time, and takes about as long as a yielding replay. */
async function replayGently(table) {
  await table.reset();
  const ids = (await table.sql("select id from outbox where status = 'dead' order by id")).map(
    ({ id }) => id,
  );
  await table.sql('checkpoint');
  return underLoad(table, async () => {
    const startedAt = Date.now();
    for (let done = 0; done < ids.length; done += 100) {
      await table.sql(`${update} and id = any('{${ids.slice(done, done + 100)}}')`);
      await sleep(Math.max(startedAt + done / 4 - Date.now(), 0));
    }
  });
}

export async function benchFloors(table, runCount) {
  const figures = {};
  const record = (name, figure) => (figures[name] ??= []).push(figure);
  for (let run = 0; run < runCount; run += 1) {
    await measureOnce(table, record);
    const { p99, idleP99 } = await replayGently(table);
    record('p99', p99);
    record('idleP99', idleP99);
  }
  const say = (title, floor, beside) =>
    report(`Floor: ${title}`, 'ms', median(figures[floor]), median(figures[beside]));
  say('a dry run, beside reading its rows', 'dryRun', 'read');
  say('a purge with no archive, beside one DELETE', 'purge', 'delete');
  say('an archived purge, beside one DELETE', 'archive', 'delete');
  say('a restore, beside one INSERT', 'restore', 'insert');
  say("the relay's p99 under a scattered replay, beside idle", 'p99', 'idleP99');
}
