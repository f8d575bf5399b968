import { and, eq, inArray, isNotNull, or, sql } from 'drizzle-orm';
import { kindsThat } from '@/contract/kinds';
import type { Context } from '@/core/context';
import type { Source } from '@/core/sources/source';
import { operationRows, operations } from '@/db/schema/operations';

/** The corrections that these messages are, or have had. One that was recalled does not count. */
export function readCorrections(
  { store }: Context,
  source: Source,
  ids: string[],
): Promise<{ original: string; correction: string }[]> {
  const { id, newId, status, outcome } = operationRows;
  return store
    .select({ original: id, correction: sql<string>`${newId}` })
    .from(operationRows)
    .innerJoin(operations, eq(operations.number, operationRows.operationNumber))
    .where(
      and(
        or(inArray(id, ids), inArray(newId, ids)),
        isNotNull(newId),
        eq(status, 'applied'),
        sql`${outcome} is distinct from 'recalled'`,
        eq(operations.sourceId, source.id),
        inArray(operations.kind, kindsThat('makesNewMessages')),
      ),
    )
    .orderBy(operations.number);
}
