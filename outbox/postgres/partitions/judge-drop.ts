import { sql } from 'drizzle-orm';
import type { RecordedBatch, Settlement } from '@/outbox/batches';
import { describeReference, readVersions } from '@/outbox/postgres/changes/locate-rows';
import type { Transaction } from '@/outbox/postgres/connection';

/** Whether the database, as it is now, has dropped the partition that held a batch's rows. */
export async function judgeDrop(
  transaction: Transaction,
  { changeSummary, rows }: RecordedBatch,
  { name, oid }: NonNullable<RecordedBatch['partition']>,
): Promise<Settlement> {
  const [found] = await transaction.rows<{ oid: string | null }>(
    sql`select to_regclass(${name}::text)::oid::text as oid`,
  );
  if (!found?.oid) return 'applied';
  if (found.oid === oid) return 'notCommitted';
  // It was created anew: by its owner, or from a dump.
  const table = await describeReference(transaction, { ...changeSummary.table, name });
  const present = await readVersions(
    transaction,
    table,
    rows.map(({ id }) => id),
  );
  return present.size === 0 ? 'applied' : 'unknown';
}
