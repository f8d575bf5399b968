import { eq, sql } from 'drizzle-orm';
import type { Selection } from '@/contract/operation';
import type { Context } from '@/core/context';
import { currentIdOf, pagesOfFrozenRows } from '@/core/operations/frozen-rows';
import { requireRows } from '@/core/operations/require-rows';
import { loadOperation } from '@/core/operations/stored-operation';
import { operationRows } from '@/db/schema/operations';

/** The ids that `select.receipt` stands for. */
export async function readReceiptIds(
  context: Context,
  { operation: id, rows }: NonNullable<Selection['receipt']>,
): Promise<string[]> {
  const operation = await loadOperation(context, id);
  requireRows(operation);
  const isLacking = sql`${operationRows.outcome} = 'delivered' and ${operationRows.inboxAnswers} @? '$.* ? (@ == "lacking")'`;
  const isRolledBack = rows === 'rolledBack';
  const ids: string[] = [];
  for await (const page of pagesOfFrozenRows(
    context,
    operation,
    isRolledBack ? eq(operationRows.status, 'rolledBack') : isLacking,
  ))
    for (const row of page) ids.push(isRolledBack ? row.id : currentIdOf(row));
  return ids;
}
