import { type SQL, sql } from 'drizzle-orm';
import type { ChangeSummary } from '@/contract/change-summary';
import type { Activity } from '@/outbox/activity';
import { refused, type ServerFacts } from '@/outbox/postgres/incarnation';
import type { Transaction } from '@/outbox/postgres/pool/transaction';

/**
 * An `Activity` as JSON. Every role sees the transaction ids of other sessions, which a session has only while it works.
 * Their states and statements need `pg_read_all_stats`.
 */
export function activityOf({ sessions, standbyLag }: ServerFacts, { table }: ChangeSummary): SQL {
  if (sessions === refused) return sql`null::json`;
  // A relay's statements may leave the schema out.
  const tableName = sql`(parse_ident(${table.name}::text))[2]`;
  return sql`(select json_build_object(
      'trace', concat(sum(hashtext(concat(pid, backend_xid, backend_xmin, state_change)))
        filter (where coalesce(backend_xid::text, backend_xmin::text, state) is not null)),
      'working', count(*) filter (where backend_xid is not null or backend_xmin is not null),
      'waiting', count(*) filter (where wait_event_type = 'IO' or wait_event like 'WAL%' or wait_event = 'SyncRep'),
      'relayMs', coalesce(1000 * extract(epoch from max(clock_timestamp() - query_start)
        filter (where state = 'active' and strpos(query, ${tableName}) > 0)), 0),
      'standbyLagMs', coalesce(1000 * ${standbyLag}::float8, 0))
    from pg_stat_activity
    where usesysid is not null and datid is not null and pid <> pg_backend_pid() and application_name not like 'outbox-console%')`;
}

export async function readActivity(
  transaction: Transaction,
  facts: ServerFacts,
  changeSummary: ChangeSummary,
): Promise<Activity | null> {
  const [row] = await transaction.rows<{ activity: Activity | null }>(
    sql`select ${activityOf(facts, changeSummary)} as activity`,
  );
  return row?.activity ?? null;
}
