import { sql, type SQL } from 'drizzle-orm';
import type { ChangeSummary, TableReference } from '@/contract/change-summary';
import type { Incarnation } from '@/contract/incarnation';
import { isSourceError, SourceError } from '@/outbox/source-error';
import { describeTable } from './catalog';
import type { Connection, Transaction } from './connection';
import type { SourceDatabase } from './source-database';
import { commaList } from './sql';
import { isoText } from './time';

/** What a managed server may refuse to tell. A standby has no timeline or position of its own to ask for. */
const optionalFacts = {
  system: sql`(select system_identifier::text from pg_control_system())`,
  /** A crash resets these statistics, even where the postmaster lives on and keeps its start time. */
  recoveredAt: sql`(select ${isoText(sql`stats_reset`)} from pg_stat_archiver)`,
  timeline: sql`case when not pg_is_in_recovery() then left(pg_walfile_name(pg_current_wal_lsn()), 8) end`,
  logPosition: sql`case when not pg_is_in_recovery() then (pg_current_wal_insert_lsn() - '0/0')::text end`,
  /** Where the last recovery ended. After a promotion, that is where the old primary's history stops. */
  recoveryEnd: sql`(pg_last_wal_replay_lsn() - '0/0')::text`,
  sessions: sql`(select count(*)::text from pg_stat_activity)`,
  standbyLag: sql`(select extract(epoch from max(replay_lag))::text from pg_stat_replication where replay_lsn < pg_current_wal_flush_lsn())`,
};

export const refused = sql`null::text`;

/** SQL for each fact, or `refused` where this server refuses it. */
export type ServerFacts = typeof optionalFacts;

const knownFacts = new WeakMap<Connection, ServerFacts>();

/** Tries each fact once for a connection, so that a batch never meets a refusal. */
export async function serverFactsOf(connection: Connection): Promise<ServerFacts> {
  const facts =
    knownFacts.get(connection) ??
    (await connection.read(async (transaction) => {
      const allowed = { ...optionalFacts };
      for (const name of Object.keys(allowed) as (keyof ServerFacts)[]) {
        await transaction
          .savepoint(() => transaction.rows(sql`select ${allowed[name]}`))
          .catch((error: unknown) => {
            if (!isSourceError(error, 'denied', 'other')) throw error;
            allowed[name] = refused;
          });
      }
      return allowed;
    }));
  knownFacts.set(connection, facts);
  return facts;
}

export const tablesOfChange = ({ table, tables, into }: ChangeSummary): TableReference[] =>
  tables ?? (into ? [table, into] : [table]);

/** A partitioned table has no file. Its oldest partition's stands in: a truncation changes that, and a new partition does not. */
function fileOf(oid: SQL): SQL {
  return sql`coalesce(pg_relation_filenode(${oid}), (with recursive _oc_family (oid) as (
    select ${oid} union all select inhrelid from pg_inherits join _oc_family on inhparent = _oc_family.oid
  ) select pg_relation_filenode(min(oid)) from _oc_family where pg_relation_filenode(oid) is not null))`;
}

/** An `Incarnation` as JSON. It locks no table. */
export function incarnationOf({ system, timeline, recoveredAt }: ServerFacts, tables: TableReference[]): SQL {
  const oids = tables.map(({ name }) => sql`to_regclass(${name}::text)::oid`);
  const databaseOid = sql`(select oid from pg_database where datname = current_database())`;
  return sql`json_build_object('system', ${system}, 'database', current_database(), 'timeline', ${timeline},
    'objects', concat_ws(' ', ${commaList([databaseOid, ...oids])}),
    'files', array_to_string(array[${commaList(oids.map(fileOf))}]::text[], ' '),
    'startedAt', ${isoText(sql`pg_postmaster_start_time()`)}, 'recoveredAt', ${recoveredAt})`;
}

/** Refuses a standby, which may lag, and a table that is still being restored: their rows would mislead. */
export async function readIncarnation(
  transaction: Transaction,
  facts: ServerFacts,
  tables: TableReference[],
): Promise<Incarnation> {
  const [row] = await transaction.rows<{ incarnation: Incarnation; standby: boolean }>(
    sql`select ${incarnationOf(facts, tables)} as incarnation, pg_is_in_recovery() as standby`,
  );
  if (!row || row.standby)
    throw new SourceError('The source is a standby, which may not have the last batch yet.', 'unavailable');
  for (const { name, key } of tables) {
    // A restore creates the key's index after it has loaded the rows.
    if (!(await describeTable(transaction, name, key)).keyIsUnique)
      throw new SourceError(
        `${name} has lost its unique key. It may be in the middle of a restore.`,
        'unavailable',
      );
  }
  return row.incarnation;
}

export async function currentIncarnation(
  { connection }: SourceDatabase,
  changeSummary?: ChangeSummary,
): Promise<Incarnation> {
  const facts = await serverFactsOf(connection);
  const tables = changeSummary ? tablesOfChange(changeSummary) : [];
  return connection.read((transaction) => readIncarnation(transaction, facts, tables));
}
