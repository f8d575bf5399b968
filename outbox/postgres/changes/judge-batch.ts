import { sql } from 'drizzle-orm';
import type { SourceSettings } from '@/contract/config/source';
import { eventBetween, type Incarnation, reloadsRows } from '@/contract/incarnation';
import type { RecordedBatch, Settlement } from '@/outbox/batches';
import type { Transaction } from '@/outbox/postgres/connection';
import { readIncarnation, type ServerFacts, tablesOfChange } from '@/outbox/postgres/incarnation';
import { resolveMapping } from '@/outbox/postgres/mapping';
import { judgeDrop } from '@/outbox/postgres/partitions/judge-drop';
import { lockOperation } from './batch-transaction';
import { judgeByValues, judgeByVersions } from './judge-rows';

interface TransactionStatus {
  /** Null if the server has forgotten. `unused` is an id that it has not given out, or that has not ended. */
  status: 'committed' | 'aborted' | 'in progress' | 'unused' | null;
  recoveryEnd: string | null;
}

async function readStatus(
  transaction: Transaction,
  facts: ServerFacts,
  id: string,
): Promise<TransactionStatus> {
  const [row] = await transaction.rows<TransactionStatus>(sql`
    select case when ${id}::text::bigint >= txid_snapshot_xmax(txid_current_snapshot()) then 'unused'
      else txid_status(${id}::text::bigint) end as status, ${facts.recoveryEnd} as "recoveryEnd"`);
  return row ?? { status: null, recoveryEnd: null };
}

/**
 * The server's word on the transaction is exact until it crashes or is replaced. After that it may have given the id
 * to someone else, so "not committed" is still true, and "committed" needs more evidence.
 */
export async function judgeBatch(
  transaction: Transaction,
  facts: ServerFacts,
  settings: SourceSettings,
  batch: RecordedBatch,
): Promise<Settlement> {
  await lockOperation(transaction, batch.operationId);
  const now = await readIncarnation(transaction, facts, tablesOfChange(batch.changeSummary));
  if (batch.partition) return judgeDrop(transaction, batch, batch.partition);
  if (!batch.transaction) return judgeByVersions(transaction, batch);
  const { id, logPosition, incarnation } = batch.transaction;
  const event = eventBetween(incarnation, now);
  if (reloadsRows(event))
    return judgeByValues(transaction, await resolveMapping(transaction, settings), batch);

  const { status, recoveryEnd } = await readStatus(transaction, facts, id);
  if (status !== 'committed' && status !== null) return 'notCommitted';
  const isSameLife = Object.entries(incarnation).every(
    ([part, value]) => part === 'files' || (value !== null && value === now[part as keyof Incarnation]),
  );
  if (status === 'committed' && isSameLife) return 'applied';

  // A promoted standby knows the id if, and only if, it had received the batch's changes.
  const hadReceived =
    event === 'failover' && recoveryEnd && logPosition
      ? BigInt(recoveryEnd) > BigInt(logPosition)
      : undefined;
  if (hadReceived === false) return 'notCommitted';
  const byRows = await judgeByVersions(transaction, batch);
  return byRows === 'unknown' && hadReceived && status === 'committed' ? 'applied' : byRows;
}
