// Bare loops that keep what the crash protocol and the archive's format ask for, and nothing else: no lease, no audit, no checks.
import { createHash } from 'node:crypto';
import { promisify } from 'node:util';
import { crc32, gunzipSync, gzip } from 'node:zlib';
import { arrayLiteral } from '@/contract/array-literal';
import { update } from './writes';

const compress = (text) => promisify(gzip)(text, { level: 1 });
const iso = (column) => `to_char(${column} at time zone 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.US"Z"')`;

export function createStore(store) {
  return store.unsafe(`drop table if exists batches, outcomes, frozen;
    create table batches (id serial primary key, status text, record bytea, chunk bytea, sha256 text, terms bytea);
    alter table batches alter record set storage external, alter chunk set storage external, alter terms set storage external;
    create table outcomes (position int primary key, id text, status text);
    create table frozen (position int primary key, id text, version text, aggregate text, bytes int);
    create index on frozen (id)`);
}

/** Changes the source, records that in the store, commits in the source, and confirms in the store. */
async function inBatch(sql, store, change, confirm = () => {}) {
  const [{ id }] = await sql.begin(async (transaction) => {
    const values = await change(transaction);
    return store`insert into batches ${store({ status: 'unconfirmed', ...values })} returning id`;
  });
  await store.begin(async (transaction) => {
    await transaction`update batches set status = 'applied' where id = ${id}`;
    await confirm(transaction);
  });
}

/** Brings the dead rows' keys, versions and errors to Node, and writes each page to the store while the next is read. */
export async function freezeRecorded(sql, store) {
  let [writing, done] = [undefined, 0];
  const rows = sql`select id::text, xmin::text, aggregate_id, pg_column_size(payload)::text, event_type, occurred_at::text, last_error
    from outbox where status = 'dead' order by id`;
  for await (const page of rows.values().cursor(2500)) {
    const arrays = [0, 1, 2, 3].map((column) => arrayLiteral(page.map((row) => row[column])));
    await writing;
    writing = store
      .unsafe(
        `insert into frozen select ${done} + n, id, version, aggregate, bytes::int
        from unnest(${arrays.map((_, index) => `$${index + 1}::text::text[]`)}) with ordinality as given (id, version, aggregate, bytes, n)`,
        arrays,
      )
      .execute();
    done += page.length;
  }
  await writing;
}

/** One batch, with a statement for each of the `guards`. */
export function deleteRecorded(sql, store, guards) {
  return inBatch(sql, store, async (transaction) => {
    const records = [];
    for await (const guard of guards) {
      const [{ record }] =
        await transaction.unsafe(`with taken as (delete from outbox where ${guard} returning id::text, xmin::text)
        select json_build_array(json_agg(id), json_agg(xmin))::text as record from taken`);
      records.push(record);
    }
    return { record: await compress(records.join('\n')) };
  });
}

/** Gathers rows that arrive as `imageTexts`, and compresses them as they come. */
function startChunk(columns) {
  const names = columns.map(({ name }) => name);
  const blank = Object.fromEntries(names.map((name) => [name, null]));
  const [ids, versions, hashes, members, lines] = [[], [], [], [], []];
  const endMember = () => members.push(compress(lines.splice(0).join('')));
  return {
    add(texts) {
      const row = { ...blank };
      names.forEach((name, index) => (row[name] = texts[index + 3]));
      const { id, message_id: messageId, aggregate_id: aggregate, event_type: type } = row;
      ids.push(id);
      versions.push(texts[0]);
      hashes.push(crc32(id), crc32(messageId), crc32(aggregate));
      const line = JSON.stringify({ id, messageId, aggregate, type, createdAt: texts[1], row });
      if (lines.push(`${line}\n`) === 500) endMember();
    },
    async finish() {
      endMember();
      const [record, ...parts] = await Promise.all([compress(JSON.stringify([ids, versions])), ...members]);
      const chunk = Buffer.concat(parts);
      const sha256 = createHash('sha256').update(chunk).digest('hex');
      return { record, chunk, sha256, terms: Buffer.from(Uint32Array.from(hashes).buffer) };
    },
  };
}

const imageTexts = (columns) =>
  `xmin::text, ${iso('occurred_at')}, ${iso('published_at')}, ${columns.map(({ name }) => `${name}::text`)}`;

export function archiveRecorded(sql, store, columns, guards) {
  return inBatch(sql, store, async (transaction) => {
    const chunk = startChunk(columns);
    for await (const guard of guards)
      await transaction
        .unsafe(`delete from outbox where ${guard} returning ${imageTexts(columns)}`)
        .values()
        .forEach(chunk.add);
    return chunk.finish();
  });
}

const markApplied = (after, count) => (transaction) =>
  transaction`update outcomes set status = 'applied' where position > ${after} and position <= ${after + count}`;

/** One batch of the `count` rows after that position. It keeps their before-images, which an undo needs. */
export function replayRecorded(sql, store, columns, { after, count }, guards) {
  return inBatch(
    sql,
    store,
    async (transaction) => {
      const chunk = startChunk(columns);
      for await (const guard of guards) {
        await transaction
          .unsafe(`select ${imageTexts(columns)} from outbox where ${guard} for no key update skip locked`)
          .values()
          .forEach(chunk.add);
        await transaction.unsafe(`${update} and ${guard}`);
      }
      return chunk.finish();
    },
    markApplied(after, count),
  );
}

/** What a dry run leaves behind: a row for each selected one, which gets its outcome. */
export async function freezeOutcomes(store, count) {
  await store`insert into outcomes select n, n, 'waiting' from generate_series(1, ${count}::int) n`;
}

/** `slicesOf` gives a chunk's rows for each statement. */
export async function restoreRecorded(sql, store, columns, slicesOf = (rows) => [rows]) {
  const names = columns.map(({ name }) => name);
  const insert = `insert into outbox select ${columns.map(({ name, type }) => `${name}::${type}`)}
    from unnest(${names.map((_, index) => `$${index + 1}::text[]`)}) as given (${names}) returning id::text, xmin::text`;
  let done = 0;
  for (const { id } of await store`select id from batches where chunk is not null order by id`) {
    const [{ chunk, sha256 }] = await store`select chunk, sha256 from batches where id = ${id}`;
    if (createHash('sha256').update(chunk).digest('hex') !== sha256) throw new Error('A chunk is damaged.');
    const rows = String(gunzipSync(chunk))
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line).row);
    await inBatch(
      sql,
      store,
      async (transaction) => {
        const inserted = [];
        for await (const slice of slicesOf(rows)) {
          const arrays = names.map((name) => slice.map((row) => row[name]));
          inserted.push(await transaction.unsafe(insert, arrays).values());
        }
        return { record: await compress(JSON.stringify(inserted)) };
      },
      markApplied(done, rows.length),
    );
    done += rows.length;
  }
}
