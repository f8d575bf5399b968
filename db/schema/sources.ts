import { type $Type, type AnyColumn, type SQL, sql } from 'drizzle-orm';
import { jsonb, pgTable, type PgTextBuilderInitial, text } from 'drizzle-orm/pg-core';
import type { Place } from '@/contract/place';
import { textArray } from '@/db/columns';

/** A type of its own, so that a source's name cannot be used in its place. */
export type SourceId = string & { readonly isSourceId: true };

/** Every source that has ever been in the config. The other tables refer to it by its id, which never changes. */
export const sources = pgTable('sources', {
  /** The name that it first had, with a suffix if another source had that name before. */
  id: text().$type<SourceId>().primaryKey(),
  name: text().notNull().unique(),
  /** The names that `renamedFrom` has replaced, by which a replica with an older config still finds it. */
  formerNames: text().array().notNull().default([]),
  /** The group that it is, or once was, a member of. */
  groupId: text().$type<SourceId>(),
  /** Its name within that group. Null once it has left. */
  member: text(),
  /** As last read. It is read only while there are holds. */
  place: jsonb().$type<Place>(),
});

/** The column by which another table refers to a source. */
export function sourceIdColumn(): $Type<PgTextBuilderInitial<'source', [string, ...string[]]>, SourceId> {
  return text('source').$type<SourceId>();
}

/** The name of the source that a row refers to, whether or not it is still in the config. */
export function sourceNameOf(id: AnyColumn): SQL<string> {
  return sql`(select name from ${sources} where id = ${id})`;
}

/** The name of the group that this source is, or once was, a member of. */
export function groupNameOf(id: AnyColumn): SQL<string | null> {
  return sql`(select name from ${sources} where id = (select group_id from ${sources} where id = ${id}))`;
}

/** A replica with an older config may still use a former name. */
export function sourceIdOf(name: string): SQL<SourceId> {
  const current = sql`(select id from ${sources} where name = ${name}::text)`;
  return sql`coalesce(${current}, (select id from ${sources} where ${name}::text = any(former_names) limit 1))`;
}

/** A group's name stands for its members too. */
export function isSourceNamed(id: AnyColumn | SQL, names: string[]): SQL {
  const named = sql`select id from ${sources} where name = any(${textArray(names)})`;
  return sql`${id} in (${named} union all select id from ${sources} where group_id in (${named}))`;
}

/** For a member, its group too. */
export function isSourceOrItsGroup(column: AnyColumn | SQL, id: SourceId): SQL {
  return sql`${column} in (${id}, (select group_id from ${sources} where id = ${id}))`;
}

/** For a group, each member that it has or has had too. */
export function isSourceOrItsMember(column: AnyColumn | SQL, id: SourceId): SQL {
  return sql`${column} in (select id from ${sources} where ${id} in (id, group_id))`;
}
