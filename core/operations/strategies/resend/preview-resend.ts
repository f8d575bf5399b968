import { ConsoleError } from '@/contract/errors';
import type { PreviewWarning, Sample } from '@/contract/operation';
import { countOf } from '@/contract/wording';
import type { MatchedChunk } from '@/core/archive/match-archived';
import type { Context } from '@/core/context';
import { freeze, sampleCount } from '@/core/operations/dry-run/freeze';
import { describeSamples } from '@/core/operations/dry-run/samples';
import { readFrozenRows } from '@/core/operations/frozen-rows';
import { loadOperation, type StoredOperation } from '@/core/operations/stored-operation';
import { startArchiveReading } from '@/core/operations/strategies/archive-reading';
import {
  readCutoffs,
  type RepairOptions,
  repairWarnings,
  rowSelectionOf,
} from '@/core/operations/strategies/repair';
import type { DryRunResult } from '@/core/operations/strategies/strategy';
import { startColumnCheck } from '@/core/operations/strategies/undo/check-columns';
import {
  columnWarnings,
  renameForReading,
  renameImage,
} from '@/core/operations/strategies/undo/column-names';
import { otherDatabaseWarning } from '@/core/operations/strategies/undo/origins';
import { findOwnDatabase } from '@/core/operations/why-void';
import type { Source } from '@/core/sources/source';
import type { RowSelection } from '@/outbox/changes';
import type { ResendPlan } from '@/outbox/resending';
import { readImages } from './resent-images';
import { selectResentRows } from './select-resent-rows';

async function readSamples(
  context: Context,
  { outbox, settings }: Source,
  operation: StoredOperation,
  selection: RowSelection,
  { changeSummary }: ResendPlan,
): Promise<Sample[]> {
  const first = await readFrozenRows(context, operation, 0, sampleCount);
  const { byId } = await readImages(context, first);
  const effect = `Inserted into ${(changeSummary.into ?? changeSummary.table).name} from the archive`;
  const samples = [];
  for (const { id } of first) {
    const image = byId.get(id);
    if (typeof image === 'string') continue;
    const rows = image
      ? [await outbox.resending.sample(selection, renameForReading(settings, operation.selection, image))]
      : await outbox.changes.samples(selection, [id]);
    const described = describeSamples(settings, changeSummary, true, rows);
    samples.push(...described.map((sample) => (image ? { ...sample, effect } : sample)));
  }
  return samples;
}

function lostWarnings(count: number, selected: number): PreviewWarning[] {
  if (count === 0) return [];
  const message = `Part of the archive is damaged or missing. Any of its ${countOf(count, 'row')} may match, and none can be resent. The Archives list names them.`;
  if (selected === 0) throw new ConsoleError('conflict', message);
  return [{ code: 'archive-damaged', count, message }];
}

function publicationWarnings({ republishes, changeSummary }: ResendPlan): PreviewWarning[] {
  const message = `Inserts into ${changeSummary.table.name} reach whoever reads its WAL, who will get the archived rows again.`;
  return republishes ? [{ code: 'publishes-again', message }] : [];
}

export async function previewResend(
  options: RepairOptions,
  context: Context,
  source: Source,
  operation: StoredOperation,
): Promise<DryRunResult> {
  const select = operation.selection;
  const cutoffs = await readCutoffs(source, select);
  const selection = await rowSelectionOf(context, source, options.repair, operation, cutoffs);
  const plan = await source.outbox.resending.plan(selection);
  const { changeSummary } = plan;
  // An archived row must fit its table as if it were restored.
  const asPurge = { ...changeSummary, action: 'delete' as const, into: null, columns: [] };
  const columnCheck = await startColumnCheck(context, source, operation, asPurge);
  const reading = startArchiveReading(context, operation);
  const seen = { lostRows: 0, fromArchive: 0, lastPurge: '', isFromElsewhere: false };

  async function see(chunk: MatchedChunk): Promise<void> {
    await reading.see(chunk);
    if (chunk.problem) seen.lostRows += chunk.rowCount;
    if (chunk.matches.length === 0) return;
    await columnCheck.add(
      chunk.matches.map((before) => ({ before, image: renameImage(select, before.row) })),
    );
    // Rows that do not fit cannot be put in order either.
    await columnCheck.refuseMisfits();
    if (chunk.operationId === seen.lastPurge) return;
    seen.lastPurge = chunk.operationId;
    seen.isFromElsewhere ||= !findOwnDatabase(context, await loadOperation(context, chunk.operationId));
  }
  const pages = selectResentRows(context, { source, select, selection, see });
  const { selected, breakdown } = await freeze(context, operation, pages, ({ originBatchId }) => {
    if (originBatchId !== null) seen.fromArchive += 1;
  });
  await columnCheck.finish();

  const preview: DryRunResult['preview'] = {
    ...breakdown,
    fromArchive: seen.fromArchive,
    quality: 'exact',
    cutoff: cutoffs?.cutoff ?? null,
    samples: await readSamples(context, source, operation, selection, plan),
    change: plan.description,
    sql: plan.statements,
    warnings: [
      ...(seen.isFromElsewhere ? [otherDatabaseWarning] : []),
      ...lostWarnings(seen.lostRows, selected),
      ...reading.warnings(),
      ...repairWarnings(options, source, operation, plan),
      ...publicationWarnings(plan),
      ...columnWarnings(select),
    ],
    advice: [],
    expectedWalBytes: null,
    expectedArchiveBytes: null,
  };
  return { selected, changeSummary, preview };
}
