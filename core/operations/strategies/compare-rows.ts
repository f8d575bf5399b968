import { sql } from 'drizzle-orm';
import type { Context } from '@/core/context';
import type { AskedRow } from '@/core/operations/dry-run/freeze';
import type { StoredOperation } from '@/core/operations/stored-operation';
import { textArray } from '@/db/columns';
import { operationRows } from '@/db/schema/operations';
import { boundPartOf } from '@/outbox/changes';
import type { Comparison } from './strategy';

/** Sets the rows that a selection asks for now beside those that its dry run froze. */
export async function compareRows(
  { store }: Context,
  { number }: StoredOperation,
  pages: AsyncIterable<AskedRow[]>,
): Promise<Comparison> {
  const total = { unchanged: 0, newlyMatching: 0 };
  for await (const page of pages) {
    const rows = page.filter(({ leftOut }) => leftOut === null);
    // `offset 0` keeps each lookup on the index of ids, whatever the planner believes of this operation's size.
    const [counted] = await store.execute<Comparison>(sql`
      select count(*) filter (where frozen.id is not null and (frozen.version is null or split_part(frozen.version, ' ', 1) = asked.version))::int as unchanged,
        count(*) filter (where frozen.id is null and frozen.new_id is null)::int as "newlyMatching"
      from unnest(${textArray(rows.map(({ id }) => id))}, ${textArray(rows.map(({ version }) => version && boundPartOf(version)))}) as asked (id, version)
      left join lateral (
        select * from (select * from ${operationRows} where id = asked.id or new_id = asked.id offset 0) same
        where operation_number = ${number} limit 1) frozen on true`);
    total.unchanged += counted?.unchanged ?? 0;
    total.newlyMatching += counted?.newlyMatching ?? 0;
  }
  return total;
}
