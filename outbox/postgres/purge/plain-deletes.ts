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
  // A zero byte separates the ids, since no text can hold one. Parsing JSON would take ten times as long.
  const [[joinedIds, joinedVersions] = []] = await transaction.texts(sql`
    with _oc_taken as (${takeStatementOf(steps, guard)})
    select encode(string_agg(convert_to(_oc_id, 'UTF8'), decode('00', 'hex')), 'base64'), string_agg(_oc_version, ',') from _oc_taken`);
  if (!joinedVersions) return [];
  const ids = Buffer.from(joinedIds ?? '', 'base64')
    .toString()
    .split('\0');
  const versions = joinedVersions.split(',');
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
