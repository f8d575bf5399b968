import { gt, or, sql } from 'drizzle-orm';
import { limits } from '@/contract/limits';
import { joinMemberId } from '@/contract/member-id';
import type { Operation, Part, Preview } from '@/contract/operation';
import { freedBytesOf } from '@/contract/partitions';
import type { Context } from '@/core/context';
import { sampleCount } from '@/core/operations/dry-run/freeze';
import { showPartitions } from '@/core/operations/partitions/stored-partitions';
import { resultOf } from '@/core/operations/result';
import { operationColumns, type StoredOperation } from '@/core/operations/stored-operation';
import { operations } from '@/db/schema/operations';
import { isIncluded, memberOf, partsOf } from './parts';

/** Every part, without the columns that can be large. */
export function readSlimParts(
  { store }: Context,
  parent: StoredOperation,
): Promise<(StoredOperation & { isIncluded: boolean })[]> {
  const none = sql<null>`null`;
  return store
    .select({
      ...operationColumns,
      preview: none,
      change: none,
      erasureSecrets: none,
      incarnation: none,
      selection: sql<StoredOperation['selection']>`'{}'::jsonb`,
      isIncluded: sql<boolean>`${isIncluded}`,
    })
    .from(operations)
    .where(partsOf(parent))
    .orderBy(operations.number);
}

/** The samples take turns between the first members that have any. */
async function withExamples({ store }: Context, parent: StoredOperation, merged: Preview): Promise<Preview> {
  const hasExamples = or(gt(operations.selected, 0), sql`${operations.preview} @? '$.misfits[0]'`);
  const parts = await store
    .select({ source: operationColumns.source, preview: operations.preview })
    .from(operations)
    .where(partsOf(parent, isIncluded, hasExamples))
    .orderBy(operations.number)
    .limit(sampleCount);
  const inGroup = <Row extends { id: string }>(pick: (preview: Preview) => Row[] | undefined): Row[] =>
    parts
      .flatMap((part) =>
        ((part.preview && pick(part.preview)) ?? []).map((row, turn) => ({
          turn,
          row: { ...row, id: joinMemberId(memberOf(parent, part), row.id) },
        })),
      )
      .sort((a, b) => a.turn - b.turn)
      .map(({ row }) => row);
  const misfits = inGroup(({ misfits }) => misfits).slice(0, limits.misfitsListed);
  return {
    ...merged,
    samples: inGroup(({ samples }) => samples).slice(0, sampleCount),
    ...(misfits.length > 0 && { misfits }),
  };
}

/** What an operation on a group shows that only its parts have. */
export async function describeParts(
  context: Context,
  parent: StoredOperation,
): Promise<Pick<Operation, 'members' | 'preview' | 'partitions' | 'freedBytes' | 'speed'>> {
  const parts = await readSlimParts(context, parent);
  const members = parts.map((part): Part => {
    const { id, status, statusReason, selected, applied, skipped, unknown, delivered, undelivered } = part;
    return {
      id,
      member: memberOf(parent, part),
      status,
      statusReason,
      result: resultOf(part),
      counts: { selected, applied, skipped, unknown },
      delivered,
      undelivered,
      isLeftOut: !part.isIncluded && status === 'failed',
    };
  });
  const partitions = parts.flatMap(showPartitions);
  return {
    members,
    speed: parts.flatMap(({ speed }) => speed ?? []).sort((a, b) => b.at.localeCompare(a.at))[0] ?? null,
    preview: parent.preview && (await withExamples(context, parent, parent.preview)),
    partitions,
    freedBytes: freedBytesOf(partitions),
  };
}
