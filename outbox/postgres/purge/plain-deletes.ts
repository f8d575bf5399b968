// Quick ways to delete from a plain table, which is sure to have lost each row that its DELETE returns.
import { type SQL, sql } from 'drizzle-orm';
import type { ChangedRow, OnImage } from '@/outbox/batches';
import { type Steps, takeEach, takeStatementOf } from '@/outbox/postgres/changes/steps';
import type { Transaction } from '@/outbox/postgres/connection';

/** One answer for all rows costs the console a fraction of one for each. */
export async function deleteWithoutArchive(
  transaction: Transaction,
  steps: Steps,
  guard: SQL,
): Promise<ChangedRow[]> {
  const [lists] = await transaction.texts(sql`with _oc_taken as (${takeStatementOf(steps, guard)})
    select json_agg(_oc_id)::text, json_agg(_oc_version)::text from _oc_taken`);
  const [ids = [], versions = []] = (lists ?? []).map((list) => JSON.parse(list ?? '[]') as string[]);
  return ids.map((id, index) => ({ id, oldVersion: versions[index] ?? '', newVersion: null }));
}

/** Hands each before-image over as it arrives, so that it is compressed while the server deletes the next rows. */
export function deleteIntoArchive(
  transaction: Transaction,
  steps: Steps,
  guard: SQL,
  onImage: OnImage,
): Promise<ChangedRow[]> {
  return takeEach(transaction, steps, guard, ({ id, version, before, finishedAt }) => {
    if (before) onImage(before, finishedAt);
    return { id, oldVersion: version, newVersion: null };
  });
}
