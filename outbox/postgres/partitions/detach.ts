// Taking a partition out of its table and putting it back, without making the table's writers wait.
import { type SQL, sql } from 'drizzle-orm';
import type { AttachJob, Partition, PartitionJob } from '@/outbox/partitions';
import { beginBatch, lockKeyOf, lockOperation } from '@/outbox/postgres/changes/batch-transaction';
import type { Connection, Transaction } from '@/outbox/postgres/connection';
import { serverFactsOf } from '@/outbox/postgres/incarnation';
import { allOf, quoteName } from '@/outbox/postgres/sql';
import { storedBounds, storedName } from '@/outbox/postgres/stored-sql';
import { SourceError } from '@/outbox/source-error';
import { isPendingDetach } from './past-partitions';

/** Writers queue behind a statement that waits to lock the whole table, so it gives up almost at once. */
const tableLockMs = 100;
/** Nobody queues behind the waits of a concurrent detach. */
const concurrentLockMs = 5000;
export const scanMs = 60_000;
const boundsCheck = 'outbox_console_bounds';

interface Place {
  place: 'attached' | 'pendingDetach' | 'detached';
  /** Whether the server and the table allow DETACH CONCURRENTLY. */
  concurrently: boolean;
  checks: string[];
}

const lockNameOf = ({ name }: Partition): string => `partition ${name}`;

/** Undefined if there is no table of that name. */
export async function readPlace(
  transaction: Transaction,
  { partition, changeSummary }: AttachJob,
): Promise<Place | undefined> {
  const [found] = await transaction.rows<Place>(sql`
    select case when not relispartition then 'detached' when ${isPendingDetach(sql`c.oid`)} then 'pendingDetach' else 'attached' end as place,
      current_setting('server_version_num')::int >= 140000 and exists (
        select from pg_partitioned_table where partrelid = to_regclass(${changeSummary.table.name}::text) and partdefid = 0) as concurrently,
      to_json(array(select conname from pg_constraint where conrelid = c.oid and contype = 'c' and conislocal)) as checks
    from pg_class c where oid = to_regclass(${partition.name}::text)`);
  return found;
}

/** A transaction that holds the partition's lock, in the incarnation for which the step was worked out. */
export async function withPartition<T>(
  connection: Connection,
  job: PartitionJob,
  lockMs: number,
  work: (transaction: Transaction) => Promise<T>,
): Promise<T> {
  const facts = await serverFactsOf(connection);
  return connection.write(
    async (transaction) => {
      await beginBatch(transaction, facts, { ...job, operationId: lockNameOf(job.partition) });
      return work(transaction);
    },
    { lockMs, idleMs: job.idleMs, statementMs: scanMs },
  );
}

function detachStatement({ changeSummary, partition }: AttachJob, how = ''): SQL {
  return sql`alter table ${storedName(changeSummary.table.name)} detach partition ${storedName(partition.name)} ${sql.raw(how)}`;
}

/** Returns false if there can be no session, as behind a pooler. */
function detachConcurrently(
  connection: Connection,
  job: PartitionJob,
  recordIntent: () => Promise<void>,
): Promise<boolean> {
  const timeouts = { lockMs: concurrentLockMs, statementMs: scanMs, idleMs: job.idleMs };
  return connection.session(async (session) => {
    // It is held until the session ends, which for a console that has died is when its statement does.
    const [lock] = await session.rows<{ held: boolean }>(
      sql`select pg_try_advisory_lock(${lockKeyOf(lockNameOf(job.partition))}) as held`,
    );
    if (!lock?.held) throw new SourceError('An earlier step is still open in the source.', 'unavailable');
    await recordIntent();
    await session.rows(detachStatement(job, 'concurrently'));
    await session.rows(sql`select pg_advisory_unlock_all()`);
  }, timeouts);
}

export async function detach(
  connection: Connection,
  job: PartitionJob,
  recordIntent: () => Promise<void>,
): Promise<void> {
  const found = await withPartition(connection, job, concurrentLockMs, (transaction) =>
    readPlace(transaction, job),
  );
  if (
    found?.place === 'attached' &&
    found.concurrently &&
    (await detachConcurrently(connection, job, recordIntent))
  )
    return;
  const isPending = found?.place === 'pendingDetach';
  await withPartition(connection, job, isPending ? concurrentLockMs : tableLockMs, async (transaction) => {
    await recordIntent();
    if (found?.place !== 'detached')
      await transaction.rows(detachStatement(job, isPending ? 'finalize' : ''));
  });
}

async function boundsCondition(
  transaction: Transaction,
  { changeSummary, partition }: AttachJob,
): Promise<SQL> {
  const [key] = await transaction.rows<{ name: string }>(sql`
    select attname as name from pg_partitioned_table join pg_attribute on attrelid = partrelid and attnum = partattrs[0]
    where partrelid = ${changeSummary.table.name}::text::regclass`);
  if (!key) throw new SourceError(`${changeSummary.table.name} is no longer partitioned.`, 'schemaChanged');
  const column = sql.raw(quoteName(key.name));
  const { from, to } = storedBounds(partition.bounds);
  return allOf(sql`${column} is not null`, from && sql`${column} >= ${from}`, sql`${column} < ${to}`);
}

/** Each call takes one step, in a transaction of its own, so that no scan runs under a lock on the table. */
async function stepTowardsTable(
  transaction: Transaction,
  job: AttachJob,
): Promise<'attached' | 'gone' | undefined> {
  const { partition } = job;
  await lockOperation(transaction, lockNameOf(partition));
  const found = await readPlace(transaction, job);
  if (!found) return 'gone';
  const name = storedName(partition.name);
  const alter = (change: SQL): Promise<unknown> => transaction.rows(sql`alter table ${name} ${change}`);
  if (found.place === 'pendingDetach') await transaction.rows(detachStatement(job, 'finalize'));
  else if (found.place === 'detached' && !found.checks.includes(boundsCheck))
    // With it, ATTACH need not scan the partition while it locks the default one.
    await alter(
      sql`add constraint ${sql.raw(boundsCheck)} check (${await boundsCondition(transaction, job)})`,
    );
  else {
    if (found.place === 'detached')
      await transaction.rows(
        sql`alter table ${storedName(job.changeSummary.table.name)} attach partition ${name} ${storedBounds(partition.bounds).clause}`,
      );
    // Ours, and the one that a concurrent detach adds.
    const added = found.checks.includes(boundsCheck)
      ? found.checks.filter((check) => !partition.checks.includes(check))
      : [];
    for (const check of added) await alter(sql`drop constraint ${sql.raw(quoteName(check))}`);
    return 'attached';
  }
  return undefined;
}

export async function attach(connection: Connection, job: AttachJob): Promise<boolean> {
  const timeouts = { lockMs: tableLockMs, statementMs: scanMs };
  for (;;) {
    const end = await connection.write((transaction) => stepTowardsTable(transaction, job), timeouts);
    if (end) return end === 'attached';
  }
}
