import { ConsoleError } from '@/contract/errors';
import { kindTraits } from '@/contract/kinds';
import type { State } from '@/contract/states';
import type { Context } from '@/core/context';
import type { Step } from '@/core/operations/batches/step';
import type { RowToChange } from '@/core/operations/frozen-rows';
import type { OperationRequest } from '@/core/operations/insert-operation';
import { type PrepareBatch, runFrozenBatch } from '@/core/operations/runner/frozen-batch';
import type { Progress } from '@/core/operations/runner/progress';
import { loadOperation, type StoredOperation } from '@/core/operations/stored-operation';
import { compareRows } from '@/core/operations/strategies/compare-rows';
import type { Strategy } from '@/core/operations/strategies/strategy';
import { whyNotUndoable } from '@/core/operations/undo-rules';
import type { Source } from '@/core/sources/source';
import { checkFilter } from '@/core/triage/check-filter';
import { leftBehind } from '@/outbox/undoing';
import { presentName } from './column-names';
import { findLastPurge, loadUndone, lostReason, readOrigins } from './origins';
import { previewUndo } from './preview-undo';
import { selectUndoneRows, type UndoneRow } from './select-undone-rows';

const invalid = (message: string): ConsoleError => new ConsoleError('invalid-input', message);

async function checkUndone(
  context: Context,
  source: Source,
  { kind, selection }: OperationRequest,
): Promise<StoredOperation> {
  const { operation, q, ids, state = 'sent' } = selection;
  if (!operation) {
    if (!kindTraits[kind].returnsRows)
      throw invalid(`select.operation: a ${kind} needs the operation that it undoes.`);
    if (!q?.trim() && !ids)
      throw invalid(
        `select.operation: a ${kind} needs the operation that it undoes, or else \`q\` or \`ids\`.`,
      );
    return loadOperation(context, await findLastPurge(context, source.id, state));
  }
  const undone = await loadOperation(context, operation);
  if (undone.sourceId !== source.id)
    throw invalid(`select.operation: that operation belongs to the source ${undone.source}.`);
  const why =
    kindTraits[undone.kind].undoneBy === kind
      ? await whyNotUndoable(context, undone)
      : `A ${kind} does not undo a ${undone.kind}.`;
  if (why) throw new ConsoleError('not-supported', why);
  return undone;
}

async function check(context: Context, source: Source, request: OperationRequest): Promise<State> {
  const { kind, selection } = request;
  const { q, cause, causes, olderThan, leaveOutOvertaken, receipt } = selection;
  const takesFilter = kindTraits[kind].returnsRows;
  if ((q && !takesFilter) || cause || causes || olderThan || leaveOutOvertaken || receipt)
    throw invalid(
      `select: a ${kind} selects by \`operation\`, and within it by ${takesFilter ? '`ids` and `q`' : '`ids`'} alone.`,
    );
  if (q?.trim()) checkFilter(source.settings, q);
  const undone = await checkUndone(context, source, request);
  const keyColumn = undone.changeSummary?.table.key.find((name) => presentName(selection, name) === null);
  if (keyColumn !== undefined)
    throw invalid(`select.columns: \`${keyColumn}\` is part of the key, and cannot be given up.`);
  return undone.state;
}

/** The rows are all from one batch of the undone operation, whose before-images are read once and then remembered. */
async function prepareBatch(
  context: Context,
  { operation }: Step,
  progress: Progress,
  rows: RowToChange[],
): ReturnType<PrepareBatch> {
  const { changeSummary: original } = await loadUndone(context, operation);
  const batchId = rows[0]?.originBatchId ?? 0;
  if (progress.origins?.batchId !== batchId) {
    // Or two chunks would be in memory at once.
    progress.origins = undefined;
    const { origins, lost } = await readOrigins(context, operation.selection, batchId);
    progress.origins = {
      batchId,
      byId: new Map(origins.map((origin) => [leftBehind(origin).id, origin])),
      skipReason: lost ? lostReason(lost.problem) : 'Its before-image has expired',
    };
  }
  const { byId, skipReason } = progress.origins;
  const { convert = {} } = operation.selection;
  const mayRepublish = operation.preview?.warnings.some(({ code }) => code === 'publishes-again') ?? false;
  return {
    work: {
      type: 'undo',
      original,
      origins: rows.map(({ id }) => byId.get(id)).filter((origin) => origin !== undefined),
      checkedColumns: operation.checkedColumns,
      convert,
      mayRepublish,
    },
    skipped: rows.filter(({ id }) => !byId.has(id)).map(({ id }) => ({ id, reason: skipReason })),
  };
}

/** A batch skips a row whose key is in the table again, so the drift must count it as changed. */
async function* withoutExistingKeys(pages: AsyncIterable<UndoneRow[]>): AsyncIterable<UndoneRow[]> {
  for await (const page of pages) yield page.filter(({ keyExists }) => !keyExists);
}

/** Freezes the rows that another operation changed, and puts back their before-images. */
export const undo: Strategy = {
  check,
  preview: previewUndo,
  async compare(context, source, operation) {
    const { changeSummary } = await loadUndone(context, operation);
    const pages = selectUndoneRows(context, source, operation, changeSummary);
    return compareRows(context, operation, withoutExistingKeys(pages));
  },
  runBatch: (context, step, progress, most) =>
    runFrozenBatch(context, step, progress, most, (rows) => prepareBatch(context, step, progress, rows)),
};
