import { type SQL, sql } from 'drizzle-orm';
import { plainColumnName } from '@/contract/config/mapped-fields';
import type { Transaction } from './connection';
import { PostgresError } from './postgres-error';
import { commaList, quoteName } from './sql';

export interface Column {
  name: string;
  sql: SQL;
  /** Without its length or precision: a cast to `varchar(5)` would cut a value silently, an assignment fails. */
  type: string;
  notNull: boolean;
  generated: boolean;
}

export interface Table {
  oid: number;
  /** With its schema, quoted where needed. */
  name: string;
  sql: SQL;
  kind: 'table' | 'partitioned' | 'view' | 'foreign';
  columns: Column[];
  /** The columns that identify a row. */
  key: Column[];
  /** Whether the database guarantees that they do. Writing needs it. */
  keyIsUnique: boolean;
  /** It has no triggers, rules or children, so a statement does just what it says. */
  isPlain: boolean;
}

interface CatalogRow {
  oid: string;
  name: string;
  kind: Table['kind'];
  isPlain: boolean;
  columns: Omit<Column, 'sql'>[] | null;
  uniqueKeys: string[][] | null;
}

/** A column by the name that a config gives: exactly as stored, or as SQL would read it. */
export function findColumn(table: Pick<Table, 'columns'>, name: string): Column | undefined {
  const named = (wanted?: string): Column | undefined =>
    table.columns.find((column) => column.name === wanted);
  return named(name) ?? named(plainColumnName(name));
}

export function requireColumn(table: Pick<Table, 'name' | 'columns'>, name: string): Column {
  const column = findColumn(table, name);
  if (!column) throw new PostgresError(`Table ${table.name} has no column ${name}.`, '42703');
  return column;
}

/** Reads the catalog alone, so it takes no lock on the table. The key defaults to the primary key. */
export async function describeTable(
  transaction: Transaction,
  name: string,
  keyNames?: string[],
): Promise<Table> {
  const [found] = await transaction.rows<CatalogRow>(sql`
    select c.oid::text as oid, format('%I.%I', n.nspname, c.relname) as name,
      case c.relkind when 'r' then 'table' when 'p' then 'partitioned' when 'f' then 'foreign' else 'view' end as kind,
      not (c.relhastriggers or c.relhasrules or c.relhassubclass) as "isPlain",
      (select json_agg(json_build_object('name', attname, 'type', format_type(atttypid, -1),
                'notNull', attnotnull, 'generated', attgenerated <> '') order by attnum)
         from pg_attribute where attrelid = c.oid and attnum > 0 and not attisdropped) as columns,
      (select json_agg((select json_agg(a.attname order by k.position)
                          from unnest(i.indkey) with ordinality k (attnum, position)
                          join pg_attribute a on a.attrelid = c.oid and a.attnum = k.attnum
                         where k.position <= i.indnkeyatts) order by i.indisprimary desc, i.indexrelid)
         from pg_index i
        where i.indrelid = c.oid and i.indisunique and i.indisvalid and i.indpred is null and i.indexprs is null
      ) as "uniqueKeys"
    from pg_class c join pg_namespace n on n.oid = c.relnamespace
    where c.oid = to_regclass(${name}::text) and c.relkind in ('r', 'p', 'v', 'm', 'f')`);
  if (!found) {
    const hint = /^[^"]*[A-Z][^"]*$/.test(name) ? ' A name with capitals needs double quotes.' : '';
    throw new PostgresError(`Table ${name} does not exist.${hint}`, '42P01');
  }

  const columns = (found.columns ?? []).map((column) => ({
    ...column,
    sql: sql.raw(quoteName(column.name)),
  }));
  const table = {
    oid: Number(found.oid),
    name: found.name,
    sql: sql.raw(found.name),
    kind: found.kind,
    isPlain: found.isPlain,
    columns,
  };
  const uniqueKeys = (found.uniqueKeys ?? [])
    .map((names) => names.map((column) => requireColumn(table, column)))
    .filter((key) => key.every((column) => column.notNull));
  const key = keyNames?.map((column) => requireColumn(table, column)) ?? uniqueKeys[0] ?? [];
  const keyIsUnique = uniqueKeys.some((unique) => unique.every((column) => key.includes(column)));
  return { ...table, key, keyIsUnique };
}

/** A text that changes when one of these tables is replaced, or a column of it is added, dropped or altered. */
export async function readColumnsVersion(transaction: Transaction, names: string[]): Promise<string> {
  const oids = commaList(names.map((name) => sql`to_regclass(${name}::text)::oid`));
  const [row] = await transaction.rows<{ version: string }>(sql`
    select concat(sum(attrelid::bigint), ' ', sum(xmin::text::bigint)) as version
      from pg_attribute where attrelid = any(array[${oids}]) and attnum > 0`);
  return row?.version ?? '';
}
