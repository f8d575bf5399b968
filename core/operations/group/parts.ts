// An operation on a group has a part for each member. A part is stored and run as any other operation is, but all
// decisions are taken on its parent.
import { and, eq, isNotNull, type SQL, sql } from 'drizzle-orm';
import type { Context } from '@/core/context';
import { operationColumns, type StoredOperation } from '@/core/operations/stored-operation';
import { operationRows, operations } from '@/db/schema/operations';
import { ofOperation } from '@/core/operations/frozen-rows';
import { memberNames } from '@/contract/member-names';

/** The approval is for these. A part whose dry run failed is left out. */
export const isIncluded = isNotNull(operations.preview);

export function partsOf({ id }: { id: string }, ...conditions: (SQL | undefined)[]): SQL | undefined {
  return and(eq(operations.parentId, id), ...conditions);
}

/** A condition on the frozen rows. */
export function ofOperationOrParts(operation: StoredOperation): SQL {
  if (!operation.hasParts) return ofOperation(operation);
  return sql`${operationRows.operationNumber} in (select number from ${operations} where parent_id = ${operation.id})`;
}

/** In the order of their members. */
export function readParts(
  { store }: Context,
  parent: { id: string },
  condition?: SQL,
): Promise<StoredOperation[]> {
  return store
    .select(operationColumns)
    .from(operations)
    .where(partsOf(parent, condition))
    .orderBy(operations.number);
}

/** Without the group's name before it. */
export function memberOf(parent: { source: string }, part: { source: string }): string {
  return part.source.slice(parent.source.length + 1);
}

export function nameMembers(parent: { source: string }, parts: { source: string }[]): string {
  return memberNames(parts.map((part) => memberOf(parent, part)));
}
