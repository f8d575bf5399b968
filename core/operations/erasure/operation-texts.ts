// What other operations, and the erasure itself, have stored of the person.
import { and, eq, gt, inArray, notInArray, type SQL, sql } from 'drizzle-orm';
import { isDeepStrictEqual } from 'node:util';
import { isConsoleError } from '@/contract/errors';
import { erasedMark } from '@/contract/masking';
import type { Sample } from '@/contract/operation';
import { termsOf } from '@/core/archive/chunks';
import { type Context, inTransaction } from '@/core/context';
import { endOperation } from '@/core/operations/end-operation';
import { ofOperation } from '@/core/operations/frozen-rows';
import {
  lockOperation,
  type OperationChanges,
  operationColumns,
  type StoredOperation,
  updateOperation,
} from '@/core/operations/stored-operation';
import { unendedStatuses } from '@/core/operations/transitions';
import type { Source } from '@/core/sources/source';
import { textArray } from '@/db/columns';
import { archiveChunks } from '@/db/schema/archive';
import { batches, operationRows, operations } from '@/db/schema/operations';
import { isSourceError } from '@/outbox/source-error';
import { eraseProse } from './erase-prose';
import type { Mentions } from './mentions';
import { openSecrets } from './secrets';
import { isSourceOrItsGroup } from '@/db/schema/sources';

const pageSize = 50;

function valuesOf(change: StoredOperation['change']): unknown[] {
  const steps = [...(change?.patch ?? []), ...(change?.headers ?? [])];
  return [change?.payload, ...steps.map((step) => 'value' in step && step.value)];
}

function requestNames(context: Context, operation: StoredOperation, mentions: Mentions): boolean {
  return mentions.areIn([
    operation.selection.q,
    valuesOf(operation.change),
    openSecrets(context, operation)?.q,
  ]);
}

/** The other operations of an erasure's source, and of its group. Its parent erases its own texts when it ends. */
function othersThan({ id, parentId, sourceId }: StoredOperation): SQL | undefined {
  return and(
    isSourceOrItsGroup(operations.sourceId, sourceId),
    notInArray(operations.id, [id, parentId ?? id]),
  );
}

/** They could not run as approved once their filter or their change is erased. */
export async function findOpenOperationsNaming(
  context: Context,
  erasure: StoredOperation,
  mentions: Mentions,
): Promise<StoredOperation[]> {
  const open = await context.store
    .select(operationColumns)
    .from(operations)
    .where(and(othersThan(erasure), inArray(operations.status, unendedStatuses)));
  return open.filter((operation) => requestNames(context, operation, mentions));
}

async function findErasedIds(
  { store }: Context,
  erasure: StoredOperation,
  ids: string[],
): Promise<Set<string>> {
  const { id, status } = operationRows;
  const isErased = and(ofOperation(erasure), eq(status, 'applied'), sql`${id} = any(${textArray(ids)})`);
  const rows = ids.length === 0 ? [] : await store.select({ id }).from(operationRows).where(isErased);
  return new Set(rows.map((row) => row.id));
}

/** Those of these rows that are neither in the operation's archive nor in the source, so that nothing shows whose they were. */
async function findUntraceable(
  { store }: Context,
  source: Source,
  { id: operationId, selection, changeSummary }: StoredOperation,
  ids: string[],
): Promise<string[]> {
  const unarchived = [];
  for (const id of ids) {
    const chunks = await store
      .select({ id: batches.id })
      .from(batches)
      .innerJoin(archiveChunks, eq(archiveChunks.batchId, batches.id))
      .where(
        and(
          eq(batches.operationId, selection.operation ?? operationId),
          sql`position(${termsOf([id])}::bytea in ${archiveChunks.terms}) > 0`,
        ),
      )
      .limit(1);
    if (chunks.length === 0) unarchived.push(id);
  }
  if (unarchived.length === 0 || !changeSummary) return unarchived;
  try {
    const located = await source.outbox.changes.locate(changeSummary, unarchived);
    return unarchived.filter((id) => !located.has(id));
  } catch (error) {
    if (isSourceError(error, 'unreachable', 'unavailable', 'timedOut', 'locked')) throw error;
    if (isConsoleError(error)) return unarchived;
    throw error;
  }
}

const showsContent = ({ changes, diffs }: Sample): boolean =>
  !!diffs?.length || changes.some(({ before, after }) => before === undefined || after === undefined);

/** The ids of those rows whose content must go from the operation's samples and its change. */
async function findRowsToForget(
  context: Context,
  source: Source,
  erasure: StoredOperation,
  operation: StoredOperation,
): Promise<Set<string>> {
  const samples = operation.preview?.samples ?? [];
  const ids = await findErasedIds(
    context,
    erasure,
    samples.map(({ id }) => id),
  );
  const others = samples.filter((sample) => showsContent(sample) && !ids.has(sample.id)).map(({ id }) => id);
  return new Set([...ids, ...(await findUntraceable(context, source, operation, others))]);
}

/** The columns that differ once the person is out of them. */
export function withoutPerson(
  operation: StoredOperation,
  mentions: Mentions,
  forgotten = new Set<string>(),
): OperationChanges {
  const { selection, change, preview, reason, statusReason, approvals, brokenGlass, review, totals } =
    operation;
  const samples = preview?.samples.map((sample) => {
    const texts = [
      ...sample.changes.flatMap(({ before, after }) => [before, after]),
      ...(sample.diffs ?? []).flatMap(({ parts }) =>
        ['added', 'removed'].map((side) =>
          parts.map(({ type, text }) => (type === side ? '' : text)).join(''),
        ),
      ),
    ];
    const namesPerson = texts.length > 0 && (forgotten.has(sample.id) || mentions.areIn(texts));
    return namesPerson
      ? { id: sample.id, type: sample.type, effect: 'An erasure has removed this sample', changes: [] }
      : sample;
  });
  const replacesForgotten = change?.payload !== undefined && !!selection.ids?.some((id) => forgotten.has(id));
  const changes: OperationChanges = {
    ...eraseProse({ reason, statusReason, approvals, brokenGlass, review, totals }, mentions),
    preview: preview && { ...eraseProse(preview, mentions), samples: samples ?? [] },
    selection: mentions.areIn(selection.q) ? { ...selection, q: erasedMark } : selection,
    change: (replacesForgotten && operation.finishedAt) || mentions.areIn(valuesOf(change)) ? null : change,
  };
  return Object.fromEntries(
    Object.entries(changes).filter(
      ([name, value]) => !isDeepStrictEqual(value, operation[name as keyof StoredOperation]),
    ),
  );
}

function eraseFromOperation(
  outer: Context,
  id: string,
  mentions: Mentions,
  forgotten: Set<string>,
): Promise<number> {
  return inTransaction(outer, async (context) => {
    let operation = await lockOperation(context, id);
    if (!operation.finishedAt && requestNames(context, operation, mentions)) {
      await endOperation(context, operation, 'cancel', 'An erasure has removed its filter or its change.');
      operation = await lockOperation(context, id);
    }
    const changes = withoutPerson(operation, mentions, forgotten);
    const count = Object.keys(changes).length;
    if (count > 0) await updateOperation(context, operation, changes);
    return count;
  });
}

/** Goes through the source's other operations, and returns how many of their fields it changed. */
export async function eraseOperationTexts(
  context: Context,
  source: Source,
  erasure: StoredOperation,
  mentions: Mentions,
): Promise<number> {
  let count = 0;
  for (let after: number | undefined = 0; after !== undefined;) {
    const page: StoredOperation[] = await context.store
      .select(operationColumns)
      .from(operations)
      .where(and(othersThan(erasure), gt(operations.number, after)))
      .orderBy(operations.number)
      .limit(pageSize);
    for (const operation of page) {
      const forgotten = await findRowsToForget(context, source, erasure, operation);
      const changes = withoutPerson(operation, mentions, forgotten);
      if (Object.keys(changes).length > 0 || requestNames(context, operation, mentions))
        count += await eraseFromOperation(context, operation.id, mentions, forgotten);
    }
    after = page.at(-1)?.number;
  }
  return count;
}
