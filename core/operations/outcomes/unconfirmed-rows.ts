// A replay's rows get outcomes only once their batch is confirmed, so a later operation must not take them before that.
import { and, eq, inArray, ne, sql } from 'drizzle-orm';
import { kindsThat } from '@/contract/kinds';
import type { Context } from '@/core/context';
import { readRecord } from '@/core/operations/batches/batch-records';
import { ofOperation } from '@/core/operations/frozen-rows';
import type { StoredOperation } from '@/core/operations/stored-operation';
import { textArray } from '@/db/columns';
import { batches, operationRows, operations } from '@/db/schema/operations';
import type { ChangedRow } from '@/outbox/batches';
import { SourceError } from '@/outbox/source-error';

/** The ids that the rows of other replays' unconfirmed batches have now, if those batches committed. */
async function readUnconfirmedIds(context: Context, { id, sourceId }: StoredOperation): Promise<Set<string>> {
  const unconfirmed = await context.store
    .select({ id: batches.id })
    .from(batches)
    .innerJoin(operations, eq(operations.id, batches.operationId))
    .where(
      and(
        sql`${batches.status} = 'unconfirmed'`,
        eq(operations.sourceId, sourceId),
        ne(operations.id, id),
        inArray(operations.kind, kindsThat('followsDelivery')),
      ),
    );
  const records = await Promise.all(unconfirmed.map((batch) => readRecord(context, batch.id)));
  return new Set(records.flatMap((record) => record?.rows ?? []).map((row) => row.inserted?.id ?? row.id));
}

/** The runner tries again after a temporary error, and meanwhile the replay's own runner settles its batch. */
const notYet = (): SourceError =>
  new SourceError(
    'Another replay has a batch with some of these rows that is not confirmed yet.',
    'unavailable',
  );

/** Before an operation starts. */
export async function refuseUnconfirmedSelection(
  context: Context,
  operation: StoredOperation,
): Promise<void> {
  const ids = [...(await readUnconfirmedIds(context, operation))];
  if (ids.length === 0) return;
  const isShared = and(ofOperation(operation), sql`${operationRows.id} = any(${textArray(ids)})`);
  if ((await context.store.$count(operationRows, isShared)) > 0) throw notYet();
}

/** Before a batch is recorded, while it has these rows locked. */
export async function refuseUnconfirmedRows(
  context: Context,
  operation: StoredOperation,
  rows: ChangedRow[],
): Promise<void> {
  if (rows.length === 0) return;
  const ids = await readUnconfirmedIds(context, operation);
  if (ids.size > 0 && rows.some(({ id }) => ids.has(id))) throw notYet();
}
