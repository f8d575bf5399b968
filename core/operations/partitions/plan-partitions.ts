import type { PreviewWarning } from '@/contract/operation';
import { formatBytes, formatCount } from '@/contract/quantities';
import { countOf } from '@/contract/wording';
import type { Source } from '@/core/sources/source';
import type { StoredPartition } from '@/db/schema/operations';
import type { RowSelection } from '@/outbox/changes';
import type { Partition, PartitionContents } from '@/outbox/partitions';
import { unlessTimedOut } from '@/outbox/source-error';

/** Partitions that the dry run has no time to read are checked by the run alone. */
const countingMs = 4000;

/** Only what the store needs of a partition that the source has listed. */
export function definitionOf({ name, oid, bounds, checks, attachSql, createSql }: Partition): Partition {
  return { name, oid, bounds, checks, attachSql, createSql };
}

/** Why a partition with these contents must stay. `allowed` is how many more rows the approval covers. */
export function whyKept(
  { protection }: RowSelection,
  { kept, rows }: PartitionContents,
  allowed: number,
): string | null {
  if (kept.length > 0) {
    const reasons = kept.map(
      ({ label, count }) => `${label.replace(/^./, (first) => first.toLowerCase())} (${formatCount(count)})`,
    );
    return `It has rows to keep: ${reasons.join(', ')}.`;
  }
  if (protection?.unconsumed && rows > 0)
    return '`keepUnconsumed` asks the inboxes about each row as it is deleted.';
  return rows > allowed ? 'It has more rows than the approval covers.' : null;
}

export async function planPartitions(
  { outbox, settings }: Source,
  selection: RowSelection,
): Promise<{ partitions: StoredPartition[]; statements: string[] } | undefined> {
  if (!settings.purge?.dropPartitions) return undefined;
  const deadline = Date.now() + countingMs;
  const partitions: StoredPartition[] = [];
  const statements: string[] = [];
  for (const partition of await outbox.partitions.past(selection)) {
    const { bytes, whyNotDroppable } = partition;
    const leftMs = whyNotDroppable ? 0 : deadline - Date.now();
    const contents =
      leftMs > 0 ? await unlessTimedOut(outbox.partitions.contents(selection, partition, leftMs)) : undefined;
    const reason = contents ? whyKept(selection, contents, Infinity) : whyNotDroppable;
    if (!reason) statements.push(partition.dropSql);
    partitions.push({
      ...definitionOf(partition),
      status: reason ? 'kept' : 'planned',
      reason,
      problem: null,
      rows: contents?.rows ?? null,
      bytes,
    });
  }
  return { partitions, statements };
}

export function dropWarnings(partitions: StoredPartition[] = []): PreviewWarning[] {
  const planned = partitions.filter(({ status }) => status === 'planned');
  const bytes = planned.reduce((sum, partition) => sum + partition.bytes, 0);
  const message = `${countOf(planned.length, 'partition')} will be dropped, which frees ${formatBytes(bytes)}. Logical replication sees no deletes for the dropped rows, and a restore needs a partition to put them in.`;
  return planned.length > 0 ? [{ code: 'drops-partitions', count: planned.length, message }] : [];
}
