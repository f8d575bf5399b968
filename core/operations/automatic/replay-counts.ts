import { and, eq, sql } from 'drizzle-orm';
import { keyedHash } from '@/core/audit/chain';
import type { Context } from '@/core/context';
import { textArray } from '@/db/columns';
import { autoReplayCounts } from '@/db/schema/retention';
import type { SourceId } from '@/db/schema/sources';

const hashOf = ({ secret }: Context, messageId: string): string =>
  keyedHash(secret, 'message', messageId).slice(0, 32);

/** How often each of these messages has been replayed automatically, in their order. */
export async function readReplayCounts(
  context: Context,
  sourceId: SourceId,
  messageIds: string[],
): Promise<number[]> {
  const hashes = messageIds.map((id) => hashOf(context, id));
  const { message, times } = autoReplayCounts;
  const rows = await context.store
    .select({ message, times })
    .from(autoReplayCounts)
    .where(and(eq(autoReplayCounts.sourceId, sourceId), sql`${message} = any(${textArray(hashes)})`));
  const found = new Map(rows.map((row) => [row.message, row.times]));
  return hashes.map((hash) => found.get(hash) ?? 0);
}

/** With a batch's record. If the batch then fails to commit, the counts are too high, which is the safe side. */
export async function countReplays(
  context: Context,
  sourceId: SourceId,
  messageIds: string[],
): Promise<void> {
  const hashes = [...new Set(messageIds)].map((id) => hashOf(context, id));
  await context.store.execute(sql`
    insert into ${autoReplayCounts} (source, message, times) select ${sourceId}, unnest(${textArray(hashes)}), 1
    on conflict (source, message) do update set times = ${autoReplayCounts.times} + 1`);
}
