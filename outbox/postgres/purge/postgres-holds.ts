import { type SQL, sql } from 'drizzle-orm';
import type { HoldFilter } from '@/contract/api/retention';
import type { TableIdentity } from '@/contract/place';
import type { HeldCount, Holds } from '@/outbox/holds';
import type { Transaction } from '@/outbox/postgres/connection';
import { serverFactsOf } from '@/outbox/postgres/incarnation';
import type { Mapping, Scope } from '@/outbox/postgres/mapping';
import type { SourceDatabase } from '@/outbox/postgres/source-database';
import { textArray } from '@/outbox/postgres/sql';
import { unlessTimedOut } from '@/outbox/source-error';
import { isHeld } from './protection';

const countMs = 2000;
const rowsWhenSlow = 50_000;

/** The main table, and each state that has a table of its own. */
function scopesOf({ main, states }: Mapping): Scope[] {
  return [
    main,
    ...Object.values(states).filter(
      ({ table, state }) => table.oid !== main.table.oid && state !== 'retrying' && state !== 'scheduled',
    ),
  ];
}

async function identify({ connection, read }: SourceDatabase): Promise<TableIdentity> {
  const { system } = await serverFactsOf(connection);
  return read(async (transaction, mapping) => {
    const oids = textArray(scopesOf(mapping).map(({ table }) => String(table.oid)));
    // A name outlasts a dump and restore, and an OID outlasts a rename.
    const labelsOf = (tables: string): SQL => sql`(
      select coalesce(json_agg(label order by label), '[]')
      from ${sql.raw(tables)} t join pg_class c on c.oid = t.oid join pg_namespace n on n.oid = c.relnamespace,
        unnest(array[format('%I.%I', n.nspname, c.relname), c.oid::text]) label)`;
    const [identity] = await transaction.rows<TableIdentity>(sql`
      with recursive own (oid) as (
        select unnest(${oids}::oid[])
        union
        select d.refobjid from own
        join pg_rewrite r on r.ev_class = own.oid and r.ev_type = '1'
        join pg_depend d on d.classid = 'pg_rewrite'::regclass and d.objid = r.oid and d.refclassid = 'pg_class'::regclass
      ), parents (oid) as (
        select inhparent from pg_inherits join own on inhrelid = own.oid
        union
        select inhparent from pg_inherits join parents on inhrelid = parents.oid)
      select ${system} as system, current_database() as database, ${labelsOf('own')} as tables, ${labelsOf('parents')} as parents`);
    if (!identity) throw new Error('A query without a table returned no row.');
    return identity;
  });
}

async function countHeld(
  transaction: Transaction,
  mapping: Mapping,
  filter: HoldFilter,
  limit: number | null,
): Promise<HeldCount> {
  const tables = scopesOf(mapping).map(
    (scope) =>
      sql`(select (${isHeld(scope, filter)}) is true as _oc_held from ${scope.table.sql} where ${scope.predicate} limit ${limit}::bigint)`,
  );
  const [counts] = await transaction.rows<Omit<HeldCount, 'isExact'>>(sql`
    select (count(*) filter (where _oc_held))::float8 as held, (count(*) filter (where not _oc_held))::float8 as others
    from (${sql.join(tables, sql` union all `)}) _oc_rows`);
  return { held: 0, others: 0, ...counts, isExact: limit === null };
}

export function postgresHolds(database: SourceDatabase): Holds {
  const count = (filter: HoldFilter, limit: number | null): Promise<HeldCount> =>
    database.read((transaction, mapping) => countHeld(transaction, mapping, filter, limit), {
      statementMs: countMs,
    });
  return {
    identify: () => identify(database),
    count: async (filter) => (await unlessTimedOut(count(filter, null))) ?? count(filter, rowsWhenSlow),
  };
}
