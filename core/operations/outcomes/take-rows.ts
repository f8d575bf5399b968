// A later operation that takes a replayed row closes its outcome, so that the earlier receipt goes on saying the same.
import { and, count, desc, eq, gt, inArray, isNotNull, isNull, min, ne, type SQL, sql } from 'drizzle-orm';
import { kindsThat, kindTraits, undoKinds } from '@/contract/kinds';
import type { Outcome, Receipt } from '@/contract/receipt';
import type { State } from '@/contract/states';
import type { Context } from '@/core/context';
import { pagesOfFrozenRows } from '@/core/operations/frozen-rows';
import { didNotWork, type StoredOperation } from '@/core/operations/stored-operation';
import { textArray } from '@/db/columns';
import { operationRows, operations } from '@/db/schema/operations';
import type { ChangedRow } from '@/outbox/batches';
import { discardedFirst, type RowFate } from './outcome-of';
import { isFollowed } from './store-outcomes';
import { ofOperationOrParts } from '@/core/operations/group/parts';

const { outcome, takenBy, operationNumber } = operationRows;
const mostEarlierReplays = 200;

function hasCurrentId(ids: string[]): SQL {
  const { id, newId } = operationRows;
  return sql`((${id} = any(${textArray(ids)}) and ${newId} is null) or ${newId} = any(${textArray(ids)}))`;
}

function otherReplays(
  { store }: Context,
  { sourceId, id }: StoredOperation,
  condition: SQL,
): Promise<Pick<StoredOperation, 'number' | 'changeSummary'>[]> {
  return store
    .select({ number: operations.number, changeSummary: operations.changeSummary })
    .from(operations)
    .where(
      and(
        eq(operations.sourceId, sourceId),
        ne(operations.id, id),
        inArray(operations.kind, kindsThat('followsDelivery')),
        condition,
      ),
    )
    .orderBy(desc(operations.number))
    .limit(mostEarlierReplays);
}

const outcomeShownBy: Partial<Record<State, Outcome>> = { dead: 'deadAgain', sent: 'delivered' };

/** As an operation starts. A failed replay needs no more attention once all its dead rows have been taken again. */
export async function takeFinishedRows(context: Context, operation: StoredOperation): Promise<void> {
  const shown = outcomeShownBy[operation.state];
  if (!shown || undoKinds.includes(operation.kind)) return;
  const earlier = await otherReplays(
    context,
    operation,
    gt(shown === 'delivered' ? operations.delivered : operations.undelivered, 0),
  );
  const numbers = earlier.map(({ number }) => number);
  if (numbers.length === 0) return;
  for await (const rows of pagesOfFrozenRows(context, operation)) {
    await context.store
      .update(operationRows)
      .set({ takenBy: operation.number })
      .where(
        and(
          inArray(operationNumber, numbers),
          eq(outcome, shown),
          isNull(takenBy),
          hasCurrentId(rows.map(({ id }) => id)),
        ),
      );
  }
  const takenAgain = sql`(select count(*) from ${operationRows} where ${operationNumber} = ${operations.number} and ${outcome} = 'deadAgain' and ${takenBy} is not null)`;
  await context.store
    .update(operations)
    .set({ acknowledgedAt: context.now() })
    .where(
      and(
        inArray(operations.number, numbers),
        didNotWork,
        sql`${operations.unknown} + ${operations.rolledBack} = 0`,
        gt(operations.undelivered, 0),
        eq(operations.undelivered, takenAgain),
      ),
    );
}

/** What it means for an earlier replay that this operation takes a row which is still waiting. Undefined if it takes none. */
function fateOfWaitingRows({ kind, state }: StoredOperation): RowFate | undefined {
  const { followsDelivery, returnsRows, erases } = kindTraits[kind];
  if (erases) return { outcome: 'gone', detail: 'Erased before it was seen to be delivered' };
  if (undoKinds.includes(kind)) return returnsRows ? undefined : { outcome: 'recalled', detail: null };
  if (state !== 'pending' && state !== 'retrying' && state !== 'inFlight') return undefined;
  return followsDelivery ? { outcome: 'waiting', detail: 'Taken over by a later replay' } : discardedFirst;
}

/** A row can be sent or die after this operation's start, and be taken before the replay has looked again. */
function fateOfFinishedRows({ kind, state }: StoredOperation): RowFate | undefined {
  const shown = outcomeShownBy[state];
  return shown && !undoKinds.includes(kind) ? { outcome: shown, detail: null } : undefined;
}

/** With a batch's record, and so before the source commits: no reading can then see the change and misread it. */
export async function takeFollowedRows(
  context: Context,
  operation: StoredOperation,
  rows: ChangedRow[],
): Promise<void> {
  const fate = fateOfWaitingRows(operation) ?? fateOfFinishedRows(operation);
  if (!fate || rows.length === 0) return;
  const followed = await otherReplays(context, operation, isNotNull(operations.followAt));
  const numbers = followed
    .filter(
      ({ changeSummary }) =>
        (changeSummary?.into ?? changeSummary?.table)?.name === operation.changeSummary?.table.name,
    )
    .map(({ number }) => number);
  if (numbers.length === 0) return;
  await context.store
    .update(operationRows)
    .set({ outcome: fate.outcome, outcomeDetail: fate.detail, takenBy: operation.number })
    .where(and(inArray(operationNumber, numbers), isFollowed, hasCurrentId(rows.map(({ id }) => id))));
}

/** Reopens the outcomes of the waiting rows that a batch took, if it turns out not to be in the source. */
export async function giveRowsBack(
  { store, now }: Context,
  operation: StoredOperation,
  rows: ChangedRow[],
): Promise<void> {
  if (!fateOfWaitingRows(operation)) return;
  const reopened = await store
    .update(operationRows)
    .set({ outcome: null, outcomeDetail: null, takenBy: null })
    .where(and(eq(takenBy, operation.number), hasCurrentId(rows.map(({ id }) => id))))
    .returning({ operationNumber });
  const numbers = [...new Set(reopened.map((row) => row.operationNumber))];
  if (numbers.length > 0)
    await store
      .update(operations)
      .set({ followAt: now(), totals: null })
      .where(inArray(operations.number, numbers));
}

export function readLaterOperations(
  { store }: Context,
  operation: StoredOperation,
): Promise<Receipt['later']> {
  const { kind, state, number } = operations;
  const id = operation.hasParts
    ? sql<string>`coalesce(${operations.parentId}, ${operations.id})`
    : operations.id;
  return store
    .select({ id, kind, state, rows: count() })
    .from(operationRows)
    .innerJoin(operations, eq(number, takenBy))
    .where(ofOperationOrParts(operation))
    .groupBy(id, kind, state)
    .orderBy(min(number));
}
