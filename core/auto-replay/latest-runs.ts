import { and, desc, inArray } from 'drizzle-orm';
import type { Context } from '@/core/context';
import { operationColumns, type StoredOperation } from '@/core/operations/stored-operation';
import { membersOf, type SourceOrGroup } from '@/core/sources/source';
import { operations } from '@/db/schema/operations';
import { type BoundRule, rulesOf } from './rules';

/** Newest first. */
export function readLatestRuns(
  context: Context,
  source: SourceOrGroup,
  rule: BoundRule,
  most: number,
): Promise<StoredOperation[]> {
  const hashes = membersOf(source).flatMap((member) =>
    rulesOf(context, member)
      .filter(({ name }) => name === rule.name)
      .map(({ hash }) => hash),
  );
  const ids = membersOf(source).map(({ id }) => id);
  return context.store
    .select(operationColumns)
    .from(operations)
    .where(and(inArray(operations.sourceId, ids), inArray(operations.policyHash, hashes)))
    .orderBy(desc(operations.number))
    .limit(most);
}
