import { isDeepStrictEqual } from 'node:util';
import type { ChangeSummary } from '@/contract/change-summary';
import type { SourceSettings } from '@/contract/config/source';
import { ConsoleError } from '@/contract/errors';
import type { Batch, Batches, BatchResult } from '@/outbox/batches';
import type { Transaction } from '@/outbox/postgres/connection';
import { mayHoldLongText } from '@/outbox/postgres/dry-run/sizes';
import { resolveMapping } from '@/outbox/postgres/mapping';
import { inKeyRange, sweepWindow } from '@/outbox/postgres/purge/sweep';
import type { SourceDatabase } from '@/outbox/postgres/source-database';
import { allOf } from '@/outbox/postgres/sql';
import { beginBatch, isTableLocked, judgeBatch } from './batch-transaction';
import { stepsOf } from './change-steps';
import { changeSummaryOf, planChange } from './plan-change';
import { isSelected, resolveSelection } from './selection';
import { applySteps } from './steps';
import { applyUndo, planUndo, republishes, undoSummaryOf } from './undo';

function requireSameChange({ changeSummary }: Batch, now: ChangeSummary): void {
  if (isDeepStrictEqual(now, changeSummary)) return;
  throw new ConsoleError('not-supported', "The table's name or key has changed since the dry run.");
}

/** Each batch is planned anew from the catalog: a column or a cascade that the owner has just added must count. */
async function changeRows(
  transaction: Transaction,
  settings: SourceSettings,
  batch: Batch,
): Promise<BatchResult> {
  const { work } = batch;
  if (work.type === 'undo') {
    const undo = await planUndo(transaction, work.original);
    requireSameChange(batch, undoSummaryOf(undo));
    if (!work.mayRepublish && (await republishes(transaction, settings, undo))) {
      throw new ConsoleError(
        'not-supported',
        `${undo.home.name} has joined a publication since the dry run, so these rows would be published again.`,
      );
    }
    return applyUndo(transaction, undo, work.origins);
  }

  const mapping = await resolveMapping(transaction, settings);
  const planned = await planChange(transaction, mapping, work.selection);
  requireSameChange(batch, changeSummaryOf(planned));
  const selection = resolveSelection(mapping, work.selection);
  const scope = { ...selection.scope, predicate: allOf(selection.scope.predicate, selection.condition) };
  const steps = stepsOf(transaction, { ...planned, scope }, work.keepsImages);
  switch (work.type) {
    case 'rows': {
      const stagesLongTexts = work.targets.some(({ bytes }) => mayHoldLongText(bytes));
      return applySteps(transaction, { ...steps, stagesLongTexts }, work.targets, selection.exclusions);
    }
    case 'window': {
      const stagesLongTexts = mayHoldLongText(work.window.weight?.largest ?? 0);
      const guard = allOf(inKeyRange(scope.table, work.window), isSelected(selection));
      return sweepWindow(transaction, { ...steps, stagesLongTexts }, guard, work.most);
    }
  }
}

export function postgresBatches({ connection, settings }: SourceDatabase): Batches {
  return {
    apply: (batch, record) =>
      connection.write(async (transaction) => {
        await beginBatch(transaction, batch.operationId, batch.changeSummary);
        return record(await changeRows(transaction, settings, batch));
      }, batch),
    settle: (operationId, changeSummary, evidence) =>
      connection.read((transaction) => judgeBatch(transaction, operationId, changeSummary, evidence)),
    isTableLocked: (changeSummary) =>
      connection.read((transaction) => isTableLocked(transaction, changeSummary)),
  };
}
