import type { ChangeSummary } from '@/contract/change-summary';
import type { Sample, Selection } from '@/contract/operation';
import { cutImage } from '@/core/archive/mask-image';
import type { Context } from '@/core/context';
import { maskerFor } from '@/core/masking/masker';
import { sampleCount } from '@/core/operations/dry-run/freeze';
import { planWarnings } from '@/core/operations/dry-run/plan-warnings';
import { maskChanges, wholeRow } from '@/core/operations/dry-run/samples';
import { readFrozenRows } from '@/core/operations/frozen-rows';
import type { StoredOperation } from '@/core/operations/stored-operation';
import type { DryRunResult } from '@/core/operations/strategies/strategy';
import { findOwnDatabase } from '@/core/operations/why-void';
import type { Source } from '@/core/sources/source';
import { longestSampleText } from '@/outbox/changes';
import { cameFromArchive, leftBehind } from '@/outbox/undoing';
import { startColumnCheck } from './check-columns';
import { columnWarnings, presentName } from './column-names';
import { freezeUndoneRows } from './freeze-undone-rows';
import { loadUndone, otherDatabaseWarning, readOrigins } from './origins';

function effectOf({ action, table, into }: ChangeSummary): string {
  if (action === 'delete') return `Inserted into ${table.name}, as it was`;
  if (action === 'insert') return `Its correction is deleted from ${into?.name}`;
  if (action === 'move') return `Deleted from ${into?.name}, and inserted into ${table.name} as it was`;
  return action === 'copy' ? 'The copy is deleted, and the original set back' : 'Set back to what it was';
}

/** A sample shows the archived values, so it must say where the table will get others. */
function exceptionsOf({ columns = {}, convert = {} }: Selection): string {
  const names = [...Object.keys(columns).filter((name) => columns[name] === null), ...Object.keys(convert)];
  return names.length > 0 ? `, except for ${names.join(', ')}` : '';
}

async function readUndoSamples(
  context: Context,
  source: Source,
  operation: StoredOperation,
  original: ChangeSummary,
): Promise<Sample[]> {
  const first = await readFrozenRows(context, operation, 0, sampleCount);
  const ids = first.map(({ id }) => id);
  if (!first[0]?.originBatchId) return [];
  const { selection } = operation;
  const { origins } = await readOrigins(context, selection, first[0].originBatchId);
  const inPlace = original.action === 'set' || original.action === 'call';
  const rows = inPlace ? await source.outbox.undoing.rows(original, ids) : [];
  const samples = [];
  for (const origin of origins.filter((one) => ids.includes(leftBehind(one).id))) {
    const { id, before } = origin;
    const type = maskerFor(source.settings).field('type', before.type);
    if (cameFromArchive(origin)) {
      samples.push({ id, type, effect: 'Deleted again; it stays in the archive', changes: [] });
      continue;
    }
    const now = rows.find((row) => row.id === id)?.texts;
    const putBack = original.action === 'insert' ? {} : await cutImage(before.row, longestSampleText);
    const archived = wholeRow(putBack, 'after').flatMap((change) => {
      const name = presentName(selection, change.column);
      return name === null ? [] : { ...change, before: now?.[name] };
    });
    // A masking rule can name a renamed column by either of its names.
    const changes = maskChanges(source.settings, archived).flatMap((change) => {
      const column = presentName(selection, change.column) ?? change.column;
      return column === change.column ? change : maskChanges(source.settings, [{ ...change, column }]);
    });
    samples.push({
      id,
      type,
      effect: effectOf(original) + exceptionsOf(selection),
      changes: changes.filter((change) => change.before !== change.after),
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
  const original = undone.changeSummary;
  const columnCheck = await startColumnCheck(context, source, operation, original);
  const plan = await source.outbox.undoing.plan(original, undone.selection.archived);
  const warnings = [...planWarnings(plan), ...columnWarnings(operation.selection)];
  if (plan.republishes) {
    warnings.push({
      code: 'publishes-again',
      message: `Inserts into ${original.table.name} reach whoever reads its WAL. A WAL relay will publish these rows again.`,
    });
  }

  const frozen = await freezeUndoneRows(context, source, operation, original, columnCheck);
  warnings.push(...frozen.warnings);
  if (!findOwnDatabase(context, undone)) warnings.unshift(otherDatabaseWarning);
  if (undone.policyHash !== null)
    warnings.push({
      code: 'held',
      message: "The retention policy's next run will purge these rows again, unless a hold keeps them.",
    });
  const preview = {
    ...frozen.breakdown,
    quality: 'exact' as const,
    cutoff: null,
    samples: await readUndoSamples(context, source, operation, original),
    sql: plan.statements,
    warnings,
    advice: [],
    expectedWalBytes: null,
    expectedArchiveBytes: null,
  };
  return {
    selected: frozen.selected,
    changeSummary: plan.changeSummary,
    checkedColumns: plan.columnsVersion,
    preview,
  };
}
