import { and, desc, eq } from 'drizzle-orm';
import type { Context } from '@/core/context';
import { operationColumns, type StoredOperation } from '@/core/operations/stored-operation';
import type { Source } from '@/core/sources/source';
import { operations } from '@/db/schema/operations';
import type { BoundRule } from './rules';

/** Newest first. */
export function readLatestRuns(
  { store }: Context,
  source: Source,
  { hash }: BoundRule,
  most: number,
): Promise<StoredOperation[]> {
  return store
    .select(operationColumns)
    .from(operations)
    .where(and(eq(operations.sourceId, source.id), eq(operations.policyHash, hash)))
    .orderBy(desc(operations.number))
    .limit(most);
}
