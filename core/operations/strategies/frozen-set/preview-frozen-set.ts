import { kindTraits } from '@/contract/kinds';
import type { Context } from '@/core/context';
import { startContentPreview } from '@/core/operations/content/preview-content';
import { deletionCosts } from '@/core/operations/dry-run/deletion-costs';
import { freeze } from '@/core/operations/dry-run/freeze';
import { describeSamples } from '@/core/operations/dry-run/samples';
import { misdatedWarnings } from '@/core/operations/dry-run/time-warnings';
import type { StoredOperation } from '@/core/operations/stored-operation';
import {
  readCutoffs,
  type RepairOptions,
  repairWarnings,
  rowSelectionOf,
} from '@/core/operations/strategies/repair';
import type { DryRunResult } from '@/core/operations/strategies/strategy';
import { unconsumedWarnings } from '@/core/protection/unconsumed-warnings';
import type { Source } from '@/core/sources/source';
import { askedRows } from './asked-rows';
import { overtakenToLeaveOut, startOvertakenWarning } from './overtaken';

export async function previewFrozenSet(
  options: RepairOptions,
  context: Context,
  source: Source,
  operation: StoredOperation,
): Promise<DryRunResult> {
  const { settings, outbox } = source;
  const { kind, archive } = operation;
  const cutoffs = await readCutoffs(source, operation.selection);
  const selection = await rowSelectionOf(context, source, options.repair, operation, cutoffs);
  const plan = await outbox.changes.plan(selection, archive);
  const leftOutIds = await overtakenToLeaveOut(source, operation, selection);
  const warnsOfOvertaken = kindTraits[kind].followsDelivery && !leftOutIds && plan.hasAggregates;
  const overtaken = warnsOfOvertaken ? startOvertakenWarning(source, selection) : undefined;

  const arranged = await options.arrange?.(context, source, operation, selection, leftOutIds);
  const content = operation.change && startContentPreview(settings);
  let largeValueBytes = 0;
  let misdated = 0;
  const { selected, breakdown, firstIds } = await outbox.changes.select(
    arranged?.selection ?? selection,
    (pages) => {
      const asked = askedRows(settings, operation, arranged?.reorder(pages) ?? pages, leftOutIds);
      return freeze(context, operation, content?.watch(asked) ?? asked, (row) => {
        largeValueBytes += row.largeValueBytes;
        if (row.isMisdated) misdated += 1;
        overtaken?.addSelected(row.id);
      });
    },
  );

  const rows = await outbox.changes.samples(selection, firstIds);
  const costs = options.estimatesCosts
    ? await deletionCosts(source, selection, { rows: selected, largeValueBytes }, archive, rows)
    : { expectedWalBytes: null, expectedArchiveBytes: null };
  const preview: DryRunResult['preview'] = {
    ...breakdown,
    ...costs,
    quality: 'exact',
    cutoff: cutoffs?.cutoff ?? null,
    samples: describeSamples(settings, plan.changeSummary, archive, rows),
    change: plan.description,
    sql: plan.statements,
    warnings: [
      ...misdatedWarnings(misdated),
      ...repairWarnings(options, source, operation, plan),
      ...(await unconsumedWarnings(context, source, selection)),
    ],
    advice: [],
  };
  return {
    selected,
    changeSummary: plan.changeSummary,
    canary: arranged?.canary,
    preview: content?.addTo(preview) ?? preview,
    lateWarnings: overtaken?.finish,
  };
}
