import { isDeepStrictEqual } from 'node:util';
import type { ChangeSummary } from '@/contract/change-summary';
import type { SourceSettings } from '@/contract/config/source';
import { ConsoleError } from '@/contract/errors';
import type { Applied, Batch, Batches, BatchResult } from '@/outbox/batches';
import { insertArchived } from '@/outbox/postgres/archived/insert-archived';
import { stretchesOf } from '@/outbox/postgres/archived/stretches';
import type { Transaction } from '@/outbox/postgres/connection';
import { mayHoldLongText } from '@/outbox/postgres/dry-run/sizes';
import { serverFactsOf } from '@/outbox/postgres/incarnation';
import { resolveMapping } from '@/outbox/postgres/mapping';
import { sweepWindow } from '@/outbox/postgres/purge/sweep';
import type { SourceDatabase } from '@/outbox/postgres/source-database';
import { allOf } from '@/outbox/postgres/sql';
import { readActivity } from './activity';
import { applyInOrder } from './apply-in-order';
import { beginBatch, isTableLocked, readEnd } from './batch-transaction';
import { stepsOf } from './change-steps';
import { judgeBatch } from './judge-batch';
import { planChange } from './plan-change';
import { changeSummaryOf } from './planned-change';
import { isSelected, resolveSelection } from './selection';
import { inSlices, type Slicer, startSlicer } from './slices';
import { applySteps, NoLongerSelected, skipReasons } from './steps';
import { undoSummaryOf } from './undo';
import { applyUndoBatch, planUndoBatch } from './undo-batch';
import { findUntouched } from './versions';

function requireSameChange(batch: Batch, now: ChangeSummary): void {
  const { tables: _others, ...changeSummary } = batch.changeSummary;
  if (isDeepStrictEqual(now, changeSummary)) return;
  throw new ConsoleError('not-supported', "The table's name or key has changed since the dry run.");
}

/** Each batch is planned anew from the catalog: a column or a cascade that the owner has just added must count. */
async function changeRows(
  transaction: Transaction,
  settings: SourceSettings,
  batch: Batch,
  slicer: Slicer,
): Promise<BatchResult> {
  const { work } = batch;
  if (work.type === 'undo') {
    const undo = await planUndoBatch(transaction, settings, work);
    requireSameChange(batch, undoSummaryOf(undo));
    return inSlices(slicer, work.origins, (origins) => applyUndoBatch(transaction, undo, origins));
  }

  const mapping = await resolveMapping(transaction, settings);
  const planned = await planChange(transaction, mapping, work.selection);
  requireSameChange(batch, changeSummaryOf(planned));
  const selection = resolveSelection(mapping, work.selection);
  const scope = { ...selection.scope, predicate: allOf(selection.scope.predicate, selection.condition) };
  const steps = stepsOf(
    transaction,
    { ...planned, scope },
    work.keepsImages,
    work.type === 'rows' ? work.rewrite : undefined,
  );
  switch (work.type) {
    case 'rows': {
      const stagesLongTexts = work.targets.some(({ bytes }) => mayHoldLongText(bytes));
      return inSlices(slicer, work.targets, (targets) =>
        applySteps(
          transaction,
          { ...steps, stagesLongTexts, hasCause: work.hasCause },
          targets,
          selection.exclusions,
        ),
      );
    }
    case 'resend':
      return applyInOrder(stretchesOf(work.targets), (targets) => {
        const images = targets.flatMap(({ image }) => image ?? []);
        if (images.length > 0) return insertArchived(transaction, mapping, planned, work, images);
        const stagesLongTexts = targets.some(({ bytes }) => mayHoldLongText(bytes));
        return applySteps(transaction, { ...steps, stagesLongTexts }, targets, selection.exclusions);
      });
    case 'window': {
      const stagesLongTexts = mayHoldLongText(work.window.weight?.largest ?? 0);
      return sweepWindow(
        transaction,
        { ...steps, stagesLongTexts },
        isSelected(selection),
        work,
        slicer,
        batch,
      );
    }
  }
}

async function apply<T>(
  database: SourceDatabase,
  batch: Batch,
  record: (result: BatchResult) => Promise<T>,
): Promise<Applied<T>> {
  const { connection, settings } = database;
  const facts = await serverFactsOf(connection);
  try {
    const { recordedAt, recorded, load } = await connection.write(async (transaction) => {
      const before = await beginBatch(transaction, facts, batch);
      const startedAt = performance.now();
      const slicer = startSlicer(batch.slicing);
      const result = await changeRows(transaction, settings, batch, slicer);
      const restedMs = slicer.restedMs();
      const workMs = performance.now() - startedAt - restedMs;
      const end = result.rows.length > 0 ? await readEnd(transaction, facts, batch) : undefined;
      const recorded = await record({ ...result, transaction: end?.transaction });
      const load = { before, after: end?.activity ?? null, workMs, restedMs };
      // A commit that writes nothing waits for no log.
      return { recorded, load, recordedAt: end && performance.now() };
    }, batch);
    return { recorded, load: { ...load, commitMs: recordedAt && performance.now() - recordedAt } };
  } catch (error) {
    if (!(error instanceof NoLongerSelected) || batch.work.type !== 'rows') throw error;
    const work = { ...batch.work, targets: batch.work.targets.filter(({ id }) => !error.ids.includes(id)) };
    const skipped = error.ids.map((id) => ({ id, reason: skipReasons.changed }));
    return apply(database, { ...batch, work }, (result) =>
      record({ ...result, skipped: [...result.skipped, ...skipped] }),
    );
  }
}

export function postgresBatches(database: SourceDatabase): Batches {
  const { connection, settings } = database;
  return {
    apply: (batch, record) => apply(database, batch, record),
    async settle(batch) {
      const facts = await serverFactsOf(connection);
      return connection.read((transaction) => judgeBatch(transaction, facts, settings, batch));
    },
    untouched: (changeSummary, targets) =>
      connection.read((transaction) => findUntouched(transaction, changeSummary, targets)),
    async activity(changeSummary) {
      const facts = await serverFactsOf(connection);
      return connection.read((transaction) => readActivity(transaction, facts, changeSummary));
    },
    isTableLocked: (changeSummary) =>
      connection.read((transaction) => isTableLocked(transaction, changeSummary)),
  };
}
