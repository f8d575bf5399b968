import { type $Type, type AnyColumn, type SQL, sql } from 'drizzle-orm';
import { pgTable, type PgTextBuilderInitial, text } from 'drizzle-orm/pg-core';
import { textArray } from '@/db/columns';

/** A type of its own, so that a source's name cannot be used in its place. */
export type SourceId = string & { readonly isSourceId: true };

/** Every source that has ever been in the config. The other tables refer to it by its id, which never changes. */
export const sources = pgTable('sources', {
  /** The name that it first had, with a suffix if another source had that name before. */
  id: text().$type<SourceId>().primaryKey(),
  name: text().notNull().unique(),
});

/** The column by which another table refers to a source. */
export function sourceIdColumn(): $Type<PgTextBuilderInitial<'source', [string, ...string[]]>, SourceId> {
  return text('source').$type<SourceId>();
}

/** The name of the source that a row refers to, whether or not it is still in the config. */
export function sourceNameOf(id: AnyColumn): SQL<string> {
  return sql`(select name from ${sources} where id = ${id})`;
}

export function sourceIdOf(name: string): SQL<SourceId> {
  return sql`(select id from ${sources} where name = ${name}::text)`;
}

export function isSourceNamed(id: AnyColumn | SQL, names: string[]): SQL {
  return sql`${id} in (select id from ${sources} where name = any(${textArray(names)}))`;
}
