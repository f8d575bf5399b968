import { type SQL, sql } from 'drizzle-orm';
import type { ChangeSummary } from '@/contract/change-summary';
import { eventBetween, type Incarnation, sourceEventSentences } from '@/contract/incarnation';
import type { Activity } from '@/outbox/activity';
import type { Batch, BatchEvidence } from '@/outbox/batches';
import type { Transaction } from '@/outbox/postgres/connection';
import { incarnationOf, type ServerFacts, tablesOfChange } from '@/outbox/postgres/incarnation';
import { familyOf } from '@/outbox/postgres/side-effects';
import { commaList } from '@/outbox/postgres/sql';
import { storedName } from '@/outbox/postgres/stored-sql';
import { SourceError } from '@/outbox/source-error';
import { activityOf } from './activity';
import { describeReference } from './locate-rows';

export const lockKeyOf = (name: string): SQL => sql`hashtextextended(${`outbox-console ${name}`}::text, 0)`;

/** Whoever holds this lock knows that no earlier batch of the operation can still commit. */
export async function lockOperation<Row extends object>(
  transaction: Transaction,
  operationId: string,
  ...besides: SQL[]
): Promise<Row> {
  const held = sql`pg_try_advisory_xact_lock(${lockKeyOf(operationId)}) as held`;
  const [lock] = await transaction.rows<Row & { held: boolean }>(
    sql`select ${commaList([held, ...besides])}`,
  );
  if (!lock?.held)
    throw new SourceError('An earlier batch of this operation is still open in the source.', 'unavailable');
  return lock;
}

function watchedActivity(facts: ServerFacts, batch: Pick<Batch, 'changeSummary' | 'watchesActivity'>): SQL {
  return batch.watchesActivity ? activityOf(facts, batch.changeSummary) : sql`null::json`;
}

/** Sets the transaction up so that its commit can neither fail nor be lost, since the store records the batch first. Returns the server's activity, if the batch watches it. */
export async function beginBatch(
  transaction: Transaction,
  facts: ServerFacts,
  batch: Pick<Batch, 'operationId' | 'changeSummary' | 'incarnation' | 'watchesActivity'>,
): Promise<Activity | null> {
  const { operationId, changeSummary, incarnation } = batch;
  const { table } = changeSummary;
  // Stricter settings than `on` stay.
  const commitsDurably = sql`(select set_config('synchronous_commit', 'on', true) where current_setting('synchronous_commit') in ('off', 'local'))`;
  // Reading the table locks out ALTER TABLE until we commit, so that a before-image misses no column.
  const keepsColumns = sql`exists (select from ${storedName(table.name)} limit 0)`;
  const { now, activity } = await lockOperation<{ now: Incarnation; activity: Activity | null }>(
    transaction,
    operationId,
    sql`${incarnationOf(facts, tablesOfChange(changeSummary))} as now`,
    commitsDurably,
    keepsColumns,
    sql`${watchedActivity(facts, batch)} as activity`,
    // Or the batch's second reading would repeat this one.
    sql`pg_stat_clear_snapshot()`,
  );
  const event = eventBetween(incarnation, now);
  if (event) throw new SourceError(sourceEventSentences[event], 'incarnationChanged');
  await transaction.rows(sql`set constraints all immediate`);
  return activity;
}

/** Call it after the batch's last change: a server whose log reaches this position knows the transaction's id. */
export async function readEnd(
  transaction: Transaction,
  facts: ServerFacts,
  batch: Batch,
): Promise<{ transaction?: BatchEvidence['transaction']; activity: Activity | null }> {
  const [row] = await transaction.rows<{ id: string; logPosition: string | null; activity: Activity | null }>(
    sql`select txid_current()::text as id, ${facts.logPosition} as "logPosition", ${watchedActivity(facts, batch)} as activity`,
  );
  if (!row) return { activity: null };
  const { activity, ...ids } = row;
  return { transaction: { ...ids, incarnation: batch.incarnation }, activity };
}

/** Whether someone holds or awaits a lock on the whole table, rather than on some of its rows. */
export async function isTableLocked(
  transaction: Transaction,
  changeSummary: ChangeSummary,
): Promise<boolean> {
  for (const reference of tablesOfChange(changeSummary)) {
    const locks = await transaction.rows(sql`
      select from pg_locks
      where locktype = 'relation' and relation in ${familyOf(await describeReference(transaction, reference))}
        and database = (select oid from pg_database where datname = current_database())
        and mode in ('ShareLock', 'ShareRowExclusiveLock', 'ExclusiveLock', 'AccessExclusiveLock')`);
    if (locks.length > 0) return true;
  }
  return false;
}

export async function isStandby(transaction: Transaction): Promise<boolean> {
  const [server] = await transaction.rows<{ standby: boolean }>(sql`select pg_is_in_recovery() as standby`);
  return server?.standby === true;
}
