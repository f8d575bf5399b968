// What the floors' loops know of the reference table.
import postgres from 'postgres';
import { isOld } from './writes';

/** About as many as the console takes. */
export const windowKeys = { bare: 100_000, yielding: 30_000, archived: 5300 };

export const isPurgedAmong = (after, keys) => `id > ${after} and id <= ${after + keys} and ${isOld}`;

export const lastPurgedId = async (table) => (await table.sql('select id::int from last_purged'))[0].id;

/** Calls `work` with the condition for each window of the rows that a purge takes, and the key before that window. */
export async function inWindows(table, size, work) {
  const last = await lastPurgedId(table);
  for (let after = 0; after < last; after += size) await work(isPurgedAmong(after, size), after);
}

export const columnsOf = (table) =>
  table.sql(`select attname as name, format_type(atttypid, -1) as type from pg_attribute
    where attrelid = 'outbox'::regclass and attnum > 0 order by attnum`);

/** Gives `work` a connection to a fresh copy of the table. */
export async function onFreshCopy(table, work) {
  await table.reset();
  const sql = postgres(table.url, { max: 1 });
  await sql.unsafe(
    `create table last_purged as select id from outbox where id < ${table.rows / 4} and ${isOld} order by id desc limit 1`,
  );
  await work(sql);
  await sql.end();
}
