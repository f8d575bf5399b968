import { isDeepStrictEqual } from 'node:util';
import { and, type SQL, sql } from 'drizzle-orm';
import type { PgColumn, PgTable } from 'drizzle-orm/pg-core';
import { type Context, inTransaction } from '@/core/context';
import type { StoredOperation } from '@/core/operations/stored-operation';
import { eraseProse } from './erase-prose';
import type { Mentions } from './mentions';

/** Goes through one place in the store, and returns how many of its texts mention the person. */
export type Place = (context: Context, erasure: StoredOperation, mentions: Mentions) => Promise<number>;

/** Reads a query's rows through a cursor, in one transaction. `visit` says whether a row counts. */
export function countRows<Found extends object>(
  outer: Context,
  query: SQL,
  visit: (store: Context['store'], row: Found) => Promise<boolean> | boolean,
): Promise<number> {
  return inTransaction(outer, async ({ store }) => {
    // One JSON column whatever the query, since the driver remembers the columns of a statement that it has seen.
    await store.execute(
      sql`declare erasure_rows no scroll cursor for select to_json(selected) as found from (${query}) selected`,
    );
    let count = 0;
    for (let isFull = true; isFull;) {
      const page = await store.execute<{ found: Found }>(sql`fetch 500 from erasure_rows`);
      for (const { found } of page) if (await visit(store, found)) count += 1;
      isFull = page.length === 500;
    }
    return count;
  });
}

/** Deletes the rows whose `texts` mention the person. */
export function deleteMentioning(
  table: PgTable,
  key: PgColumn[],
  texts: SQL,
  among?: (erasure: StoredOperation) => SQL,
): Place {
  return (context, erasure, mentions) =>
    countRows<{ key: string[]; texts: unknown }>(
      context,
      sql`select array[${sql.join(
        key.map((column) => sql`${column}::text`),
        sql`, `,
      )}] as key, ${texts} as texts from ${table} where ${among?.(erasure) ?? sql`true`}`,
      async (store, row) => {
        if (!mentions.areIn(row.texts)) return false;
        await store
          .delete(table)
          .where(
            and(
              ...key.map(
                (column, index) => sql`${column} = ${row.key[index]}::text::${sql.raw(column.getSQLType())}`,
              ),
            ),
          );
        return true;
      },
    );
}

/** Puts a mark in the place of each mention in a column of sentences, or of JSON that has some. Its table is small. */
export function markMentions(column: PgColumn): Place {
  return (context, _, mentions) =>
    countRows<{ value: unknown }>(
      context,
      sql`select distinct ${column} as value from ${column.table}`,
      async (store, { value }) => {
        const erased = eraseProse(value, mentions, 'text');
        if (isDeepStrictEqual(erased, value)) return false;
        const stored = (given: unknown): SQL =>
          typeof given === 'string' ? sql`${given}::text` : sql`${JSON.stringify(given)}::text::jsonb`;
        await store.execute(
          sql`update ${column.table} set ${sql.identifier(column.name)} = ${stored(erased)} where ${column} = ${stored(value)}`,
        );
        return true;
      },
    );
}
