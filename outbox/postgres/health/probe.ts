import { type SQL, sql } from 'drizzle-orm';
import type { Watched } from '@/outbox/health';
import type { Mapping } from '@/outbox/postgres/mapping';
import type { AccessPath } from './access-paths';
import type { SetName } from './row-sets';

export interface ReadableSet extends AccessPath {
  /** For a FROM clause, with the columns of `rowsOf`. */
  rows: SQL;
}

export interface ProbeInput {
  mapping: Mapping;
  sets: Partial<Record<SetName, ReadableSet>>;
  watched: Watched;
  bound?: number;
  /** The main table is too large to scan in one go. */
  isLarge: boolean;
}

/** One question to a source. */
export interface Probe {
  reads: SetName[];
  /** It reads a table directly, and fewer of its rows if it is given a bound. */
  boundsItself?: true;
  /** An expression that yields the answer as JSON, or undefined where the mapping lacks what it takes. */
  query(input: ProbeInput): SQL | undefined;
}

/** A JSON object of scalar subqueries or expressions. One that is undefined is null. */
export function jsonObject(fields: Record<string, SQL | undefined>): SQL {
  const pairs = Object.entries(fields).map(
    ([name, value]) => sql`${sql.raw(`'${name}'`)}, (${value ?? sql`null`})`,
  );
  return sql`json_build_object(${sql.join(pairs, sql`, `)})`;
}

/** A query's rows as a JSON array of objects, in its order. */
export function jsonRows(query: SQL | undefined): SQL {
  return query ? sql`(select coalesce(json_agg(_oc_list), '[]') from (${query}) _oc_list)` : sql`'[]'::json`;
}
