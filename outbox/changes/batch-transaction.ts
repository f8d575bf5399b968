import { sql } from 'drizzle-orm';
import type { Footprint } from '@/contract/footprint';
import type { Transaction } from '@/outbox/connection';
import { familyOf } from '@/outbox/side-effects';
import { SourceError } from '@/outbox/source-error';
import { commaList } from '@/outbox/sql';
import { describeReference, readByIds, readVersions } from './locate-rows';
import type { ChangedRow } from './steps';

export type Verdict = 'notCommitted' | 'applied' | 'unknown';

/** Whoever holds this lock knows that no earlier batch of the operation can still commit. */
async function lockOperation(transaction: Transaction, operationId: string): Promise<void> {
  const [lock] = await transaction.rows<{ held: boolean }>(
    sql`select pg_try_advisory_xact_lock(hashtextextended(${`outbox-console ${operationId}`}::text, 0)) as held`,
  );
  if (!lock?.held)
    throw new SourceError('An earlier batch of this operation is still open in the source.', '40000');
}

export async function beginBatch(
  transaction: Transaction,
  operationId: string,
  { table }: Footprint,
): Promise<void> {
  await lockOperation(transaction, operationId);
  // Nothing may fail, or be lost, once the record of the batch is committed. Stricter settings than `on` stay.
  await transaction.rows(sql`set constraints all immediate`);
  await transaction.rows(
    sql`select set_config('synchronous_commit', 'on', true) where current_setting('synchronous_commit') in ('off', 'local')`,
  );
  // Keeps the columns as they are until we commit, so that a before-image misses none.
  await transaction.rows(sql`select from ${sql.raw(table.name)} limit 0`);
}

/**
 * A hash of each row that a batch has rewritten, by id. A server that crashes before the commit can give the batch's
 * transaction id to someone else, so a new `xmin` alone does not prove that the batch wrote the row.
 */
export async function readDigests(
  transaction: Transaction,
  footprint: Footprint,
  rows: ChangedRow[],
): Promise<Map<string, number>> {
  const ids = rows.filter(({ newVersion }) => newVersion !== null).map(({ id }) => id);
  if (ids.length === 0) return new Map();
  const table = await describeReference(transaction, footprint.table);
  const columns = commaList(table.columns.map((column) => column.sql));
  return readByIds(transaction, table, ids, sql`hashtext(row(${columns})::text)`);
}

/** Says from its rows whether a batch committed. It was atomic, so one witness decides. */
export async function judgeBatch(
  transaction: Transaction,
  operationId: string,
  footprint: Footprint,
  rows: ChangedRow[],
  digests: Map<string, number>,
): Promise<Verdict> {
  await lockOperation(transaction, operationId);
  if (await isStandby(transaction))
    throw new SourceError('The source is a standby, which may not have the last batch yet.', '25006');
  const table = await describeReference(transaction, footprint.table);
  const versions = await readVersions(
    transaction,
    table,
    rows.map(({ id }) => id),
  );
  if (rows.some(({ id, oldVersion }) => versions.get(id) === oldVersion)) return 'notCommitted';
  const rewritten = rows.filter(({ id, newVersion }) => versions.get(id) === newVersion);
  for (const [id, digest] of await readDigests(transaction, footprint, rewritten))
    if (digest === digests.get(id)) return 'applied';

  if (footprint.into) {
    const inserted = rows.flatMap((row) => row.inserted ?? []);
    const into = await describeReference(transaction, footprint.into);
    const insertedVersions = await readVersions(
      transaction,
      into,
      inserted.map(({ id }) => id),
    );
    if (inserted.some(({ id, version }) => insertedVersions.get(id) === version)) return 'applied';
  }
  // A key with another `xmin` could be our delete followed by someone's insert, so the copies must stay.
  return footprint.action === 'delete' && versions.size === 0 ? 'applied' : 'unknown';
}

/** Whether someone holds or awaits a lock on the whole table, rather than on some of its rows. */
export async function isTableLocked(transaction: Transaction, { table, into }: Footprint): Promise<boolean> {
  for (const reference of into ? [table, into] : [table]) {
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
