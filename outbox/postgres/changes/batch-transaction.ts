import { isDeepStrictEqual } from 'node:util';
import { type SQL, sql } from 'drizzle-orm';
import type { ChangeSummary } from '@/contract/change-summary';
import type { BatchEvidence, Settlement } from '@/outbox/batches';
import type { Transaction } from '@/outbox/postgres/connection';
import { PostgresError } from '@/outbox/postgres/postgres-error';
import { familyOf } from '@/outbox/postgres/side-effects';
import { commaList } from '@/outbox/postgres/sql';
import { describeReference, readFingerprints, readVersions } from './locate-rows';

/** Whoever holds this lock knows that no earlier batch of the operation can still commit. */
async function lockOperation(
  transaction: Transaction,
  operationId: string,
  ...besides: SQL[]
): Promise<void> {
  const held = sql`pg_try_advisory_xact_lock(hashtextextended(${`outbox-console ${operationId}`}::text, 0)) as held`;
  const [lock] = await transaction.rows<{ held: boolean }>(sql`select ${commaList([held, ...besides])}`);
  if (!lock?.held)
    throw new PostgresError('An earlier batch of this operation is still open in the source.', '40000');
}

/** Sets the transaction up so that its commit can neither fail nor be lost, since the store records the batch first. */
export async function beginBatch(
  transaction: Transaction,
  operationId: string,
  { table }: ChangeSummary,
): Promise<void> {
  // Stricter settings than `on` stay.
  const commitsDurably = sql`(select set_config('synchronous_commit', 'on', true) where current_setting('synchronous_commit') in ('off', 'local'))`;
  // The columns stay as they are until we commit, so that a before-image misses none.
  const keepsColumns = sql`exists (select from ${sql.raw(table.name)} limit 0)`;
  await lockOperation(transaction, operationId, commitsDurably, keepsColumns);
  await transaction.rows(sql`set constraints all immediate`);
}

/** Says from its rows whether a batch committed. It was atomic, so one row that shows either outcome decides. */
export async function judgeBatch(
  transaction: Transaction,
  operationId: string,
  changeSummary: ChangeSummary,
  { rows, digests: recorded }: BatchEvidence,
): Promise<Settlement> {
  const digests = new Map(recorded);
  await lockOperation(transaction, operationId);
  if (await isStandby(transaction))
    throw new PostgresError('The source is a standby, which may not have the last batch yet.', '25006');
  const table = await describeReference(transaction, changeSummary.table);
  const found = await readFingerprints(
    transaction,
    table,
    rows.map(({ id }) => id),
  );
  if (rows.some(({ id, oldVersion }) => found.get(id)?.version === oldVersion)) return 'notCommitted';
  if (
    rows.some(({ id, newVersion }) =>
      isDeepStrictEqual(found.get(id), { version: newVersion, digest: digests.get(id) }),
    )
  )
    return 'applied';

  if (changeSummary.into) {
    const inserted = rows.flatMap((row) => row.inserted ?? []);
    const into = await describeReference(transaction, changeSummary.into);
    const insertedVersions = await readVersions(
      transaction,
      into,
      inserted.map(({ id }) => id),
    );
    if (inserted.some(({ id, version }) => insertedVersions.get(id) === version)) return 'applied';
  }
  // A key with another `xmin` could be our delete followed by someone's insert, so the copies must stay.
  return changeSummary.action === 'delete' && found.size === 0 ? 'applied' : 'unknown';
}

/** Whether someone holds or awaits a lock on the whole table, rather than on some of its rows. */
export async function isTableLocked(
  transaction: Transaction,
  { table, into }: ChangeSummary,
): Promise<boolean> {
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
