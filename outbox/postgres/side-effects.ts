import { type SQL, sql } from 'drizzle-orm';
import type { Table } from './catalog';
import type { Transaction } from './connection';

export interface Trigger {
  name: string;
  events: ('insert' | 'update' | 'delete')[];
}

export interface Cascade {
  constraint: string;
  table: string;
  /** What a delete does to the rows that refer to it. */
  effect: 'deletes' | 'changes';
}

/** The oids of a table and of all its partitions or children. Unlike `pg_partition_tree`, it takes no locks. */
export function familyOf({ oid }: Pick<Table, 'oid'>): SQL {
  return sql`(with recursive _oc_family (oid) as (
    select ${String(oid)}::oid union all select inhrelid from pg_inherits join _oc_family on inhparent = _oc_family.oid
  ) select oid from _oc_family)`;
}

/** The owner's enabled triggers. The catalog shows that they exist, not what they do. */
export function triggersOn(transaction: Transaction, table: Table): Promise<Trigger[]> {
  return transaction.rows<Trigger>(sql`
    select distinct tgname::text as name, array_remove(array[
      case when tgtype & 4 > 0 then 'insert' end, case when tgtype & 16 > 0 then 'update' end,
      case when tgtype & 8 > 0 then 'delete' end], null) as events
    from pg_trigger where tgrelid in ${familyOf(table)} and not tgisinternal and tgenabled in ('O', 'A') order by 1`);
}

/** Foreign keys through which a delete here reaches rows that no archive of ours would hold. */
export function cascadesFrom(transaction: Transaction, table: Table): Promise<Cascade[]> {
  return transaction.rows<Cascade>(sql`
    select conname::text as "constraint", conrelid::regclass::text as "table",
      case confdeltype when 'c' then 'deletes' else 'changes' end as effect
    from pg_constraint
    where contype = 'f' and confrelid in ${familyOf(table)} and confdeltype in ('c', 'n', 'd') and conparentid = 0 order by 1`);
}

/** Whether logical replication hands this table's inserts to some reader. */
export async function publishesInserts(transaction: Transaction, table: Table): Promise<boolean> {
  // The view below takes long to plan, and most databases publish nothing.
  if ((await transaction.rows(sql`select from pg_publication where pubinsert limit 1`)).length === 0)
    return false;
  const found = await transaction.rows(sql`
    select from pg_publication_tables join pg_publication using (pubname)
    join pg_namespace n on n.nspname = schemaname join pg_class c on c.relnamespace = n.oid and c.relname = tablename
    where pubinsert and c.oid in ${familyOf(table)} limit 1`);
  return found.length > 0;
}

/** Unique indexes besides the key's. Such an index can make a sent row block a duplicate, until that row is purged. */
export async function otherUniqueIndexes(transaction: Transaction, table: Table): Promise<string[]> {
  const indexes = await transaction.rows<{ name: string }>(sql`
    select indexrelid::regclass::text as name from pg_index
    where indrelid = ${String(table.oid)}::oid and indisunique and not indisprimary order by 1`);
  return indexes.map(({ name }) => name);
}
