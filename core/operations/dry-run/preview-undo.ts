import type { PreviewWarning, Sample } from '@/contract/operation';
import { countOf } from '@/contract/wording';
import { cutImage } from '@/core/archive/mask-image';
import type { Context } from '@/core/context';
import { loadUndone, readOrigins } from '@/core/operations/batches/origins';
import { addressHashOf } from '@/core/sources/binding';
import { maskerFor } from '@/core/masking/masker';
import { readFrozenRows } from '@/core/operations/frozen-rows';
import type { StoredOperation } from '@/core/operations/stored-operation';
import {
  leftBehind,
  planUndo,
  republishes,
  type Undo,
  undoFootprint,
  undoPrivileges,
  undoStatements,
} from '@/outbox/postgres/changes/undo';
import { longestSampleText, readRowTexts } from '@/outbox/postgres/dry-run/samples';
import { hasIdIn } from '@/outbox/postgres/keys';
import type { Source } from '@/outbox/source';
import { render } from '@/outbox/postgres/sql';
import type { DryRunResult } from './dry-run-result';
import { freeze, sampleCount } from './freeze';
import { maskChanges, wholeRow } from './samples';
import { selectUndoneRows } from './select-undone-rows';
import { accessWarnings } from './source-warnings';

function effectOf({ original: { action }, home, current }: Undo): string {
  if (action === 'delete') return `Inserted into ${home.name}, as it was`;
  if (action === 'move') return `Deleted from ${current.name}, and inserted into ${home.name} as it was`;
  return action === 'copy' ? 'The copy is deleted, and the original set back' : 'Set back to what it was';
}

async function readUndoSamples(
  context: Context,
  source: Source,
  operation: StoredOperation,
  undo: Undo,
): Promise<Sample[]> {
  const first = await readFrozenRows(context, operation, 0, sampleCount);
  const ids = first.map(({ id }) => id);
  const origins = first[0]?.originBatchId ? await readOrigins(context, first[0].originBatchId) : [];
  const inPlace = undo.original.action === 'set' || undo.original.action === 'call';
  const scope = { table: undo.current, columns: {} };
  const rows = inPlace
    ? await source.connection.read((transaction) =>
        readRowTexts(transaction, scope, hasIdIn(undo.current, ids), sampleCount),
      )
    : [];
  const samples = [];
  for (const { id, before } of origins.filter((origin) => ids.includes(leftBehind(origin).id))) {
    const now = rows.find((row) => row.id === id)?.texts;
    const changes = wholeRow(await cutImage(before.row, longestSampleText), 'after').map((change) => ({
      ...change,
      before: now?.[change.column],
    }));
    samples.push({
      id,
      type: maskerFor(source.settings).field('type', before.type),
      effect: effectOf(undo),
      changes: maskChanges(source.settings, changes).filter((change) => change.before !== change.after),
    });
  }
  return samples;
}

/** The dry run of a restore or a recall. */
export async function previewUndo(
  context: Context,
  source: Source,
  operation: StoredOperation,
): Promise<DryRunResult> {
  const undone = await loadUndone(context, operation);
  const { undo, warnings } = await source.connection.read(async (transaction) => {
    const undo = await planUndo(transaction, undone.footprint);
    const warnings: PreviewWarning[] = await accessWarnings(transaction, undoPrivileges(undo));
    if (await republishes(transaction, source.settings, undo)) {
      warnings.push({
        code: 'publishes-again',
        message: `Inserts into ${undo.home.name} reach whoever reads its WAL. A WAL relay will publish these rows again.`,
      });
    }
    return { undo, warnings };
  });

  let existing = 0;
  const pages = selectUndoneRows(context, source, operation, undo);
  const { selected, breakdown } = await freeze(
    context,
    operation,
    pages,
    (row) => (existing += row.keyExists ? 1 : 0),
  );
  if (existing > 0)
    warnings.push({
      code: 'duplicates',
      count: existing,
      message: `${countOf(existing, 'key is', 'keys are')} in the table again. Those rows will be skipped.`,
    });
  if (undone.addressHash !== addressHashOf(context, source.settings))
    warnings.unshift({
      code: 'mapping',
      message:
        'The source has another host, port or database than the one that these rows came from. They go to the one that it has now.',
    });
  if (undone.policyHash !== null)
    warnings.push({
      code: 'held',
      message: "The retention policy's next run will purge these rows again, unless a hold keeps them.",
    });
  const preview = {
    ...breakdown,
    quality: 'exact' as const,
    cutoff: null,
    samples: await readUndoSamples(context, source, operation, undo),
    sql: undoStatements(undo).map((statement) => render(statement).text),
    warnings,
    advice: [],
    expectedWalBytes: null,
    expectedArchiveBytes: null,
  };
  return { selected, footprint: undoFootprint(undo), preview };
}
