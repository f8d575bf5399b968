import { sql } from 'drizzle-orm';
import type { Columns } from '@/contract/config/mapping';
import type { Transaction } from '@/outbox/postgres/connection';
import { inferColumns, type InferredColumns } from './infer-columns';
import { inferKey } from './infer-key';
import { ask, assume } from './inference';
import type { Profile } from './profile';
import type { Shape } from './shapes';
import { columnsFor } from './vocabulary';

/** The dead-letter table's mapped columns that differ from the outbox's. It inherits the rest. */
function ownColumns(own: Columns, inherited: Columns): Columns | undefined {
  const same = new Map(Object.entries(inherited).map(([name, mapped]) => [name, JSON.stringify(mapped)]));
  const differing = Object.entries(own).filter(([name, mapped]) => same.get(name) !== JSON.stringify(mapped));
  return differing.length > 0 ? Object.fromEntries(differing) : undefined;
}

export function deadLetterState(
  profile: Profile,
  main: InferredColumns,
): InferredColumns & { dead: { table: string } } {
  const own = inferColumns(profile, ['deadAt', 'failedAt']);
  const { key, notes } = inferKey(profile);
  const dead = { table: profile.qualified, key, columns: ownColumns(own.columns, main.columns) };
  const assumed = assume(`Every row of ${profile.qualified} is taken to be a dead message of this outbox.`);
  const question = `Does the relay move dead rows to ${profile.qualified}?`;
  return { ...own, dead, notes: [ask(assumed, question, 'dead'), ...notes] };
}

/** Whether dead rows are copied to the dead-letter table and stay in the outbox too, as some of its rows show. */
export async function holdsCopies(
  transaction: Transaction,
  outbox: Profile,
  deadLetters: Shape,
): Promise<boolean> {
  const [key, ...more] = outbox.table.key;
  const kind = outbox.columns.find(({ name }) => name === key?.name)?.kind;
  const original = columnsFor(deadLetters, 'originalId').find((column) => column.kind === kind);
  if (
    !key ||
    more.length > 0 ||
    !original ||
    deadLetters.grants.length > 0 ||
    deadLetters.hidesRows ||
    outbox.hidesRows
  )
    return false;
  const copies = await transaction.rows(sql`
    select from (select ${sql.raw(original.quoted)} as _oc_id from ${sql.raw(deadLetters.qualified)} limit 100) _oc_dead
     where exists (select from ${outbox.table.sql} where ${key.sql} = _oc_id) limit 1`);
  return copies.length > 0;
}
