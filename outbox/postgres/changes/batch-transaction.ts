import { isDeepStrictEqual } from 'node:util';
import { type SQL, sql } from 'drizzle-orm';
import type { Footprint } from '@/contract/footprint';
import type { Transaction } from '@/outbox/postgres/connection';
import { familyOf } from '@/outbox/postgres/side-effects';
import { PostgresError } from '@/outbox/postgres/postgres-error';
import { commaList } from '@/outbox/postgres/sql';
import { describeReference, readVersions, readWitnesses } from './locate-rows';
import type { ChangedRow } from './steps';

export type Verdict = 'notCommitted' | 'applied' | 'unknown';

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

/** Nothing may fail, or be lost, once the record of the batch is committed. */
export async function beginBatch(
  transaction: Transaction,
  operationId: string,
  { table }: Footprint,
): Promise<void> {
  // Stricter settings than `on` stay.
  const commitsDurably = sql`(select set_config('synchronous_commit', 'on', true) where current_setting('synchronous_commit') in ('off', 'local'))`;
  // The columns stay as they are until we commit, so that a before-image misses none.
  const keepsColumns = sql`exists (select from ${sql.raw(table.name)} limit 0)`;
  await lockOperation(transaction, operationId, commitsDurably, keepsColumns);
  await transaction.rows(sql`set constraints all immediate`);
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
    throw new PostgresError('The source is a standby, which may not have the last batch yet.', '25006');
  const table = await describeReference(transaction, footprint.table);
  const found = await readWitnesses(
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
  return footprint.action === 'delete' && found.size === 0 ? 'applied' : 'unknown';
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
