import { readFileSync } from 'node:fs';
import { Logger, runMigrations } from 'graphile-worker';
import { parse } from 'yaml';
import { createDatabase } from '@/test/support/database';

const read = (file) => readFileSync(new URL(file, import.meta.url), 'utf8');

export const cases = parse(read('cases.yaml')).map((entry) => ({
  name: entry.source.preset,
  tables: entry.source.preset,
  sideTables: 0,
  oldest: 2 * 60 * 60,
  replay: [],
  discard: [],
  purge: [],
  ...entry,
}));

export const silentLogger = new Logger(() => () => {});

/** What EFCore.NamingConventions does to each quoted name. */
const toSnakeCase = (ddl) =>
  ddl.replace(/"([A-Z]\w+)"/g, (_, name) => name.replace(/(?<=.)[A-Z]/g, '_$&').toLowerCase());

const insertLog = (table) => `;
  create table wal (id text);
  create function log_insert() returns trigger language plpgsql as $$
    begin
      assert tg_op = 'INSERT', 'A relay that reads the log delivers no update';
      insert into public.wal values (new.id);
      return new;
    end $$;
  create trigger log_insert after insert or update on ${table} for each row execute function log_insert()`;

/** A database with a library's tables and some rows in each state. */
export async function createLibraryTables({ tables, alter = '', snakeCase, logsInserts, source }) {
  const database = await createDatabase();
  if (tables === 'graphile-worker')
    await runMigrations({ connectionString: database.url, logger: silentLogger });
  const ddl = read(`tables/${tables}.sql`);
  await database.sql.unsafe(
    `${snakeCase ? toSnakeCase(ddl) : ddl}\n${alter}${logsInserts ? insertLog(source.table) : ''}`,
  );
  return database;
}
