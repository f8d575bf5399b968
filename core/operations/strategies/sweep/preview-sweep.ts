import { duration } from '@/contract/duration';
import type { PreviewWarning } from '@/contract/operation';
import { countOf } from '@/contract/wording';
import type { Context } from '@/core/context';
import { type Breakdown, startBreakdown } from '@/core/operations/dry-run/breakdown';
import { deletionCosts } from '@/core/operations/dry-run/deletion-costs';
import { sampleCount } from '@/core/operations/dry-run/freeze';
import { describeSamples } from '@/core/operations/dry-run/samples';
import { misdatedWarnings } from '@/core/operations/dry-run/time-warnings';
import { dropWarnings, planPartitions } from '@/core/operations/partitions/plan-partitions';
import type { StoredOperation } from '@/core/operations/stored-operation';
import { type RepairOptions, repairWarnings, rowSelectionOf } from '@/core/operations/strategies/repair';
import type { DryRunResult } from '@/core/operations/strategies/strategy';
import { unconsumedWarnings } from '@/core/protection/unconsumed-warnings';
import type { Source } from '@/core/sources/source';
import type { SweepCount, SweepGroup } from '@/outbox/sweeps';

const rowsToWeigh = 200;

function breakdownOf(groups: SweepGroup[], now: Date): Breakdown {
  const breakdown = startBreakdown(now);
  for (const { rows, ...group } of groups) breakdown.add({ ...group, createdAt: null }, rows);
  const times = groups
    .flatMap(({ leftOut, oldest, newest }) => (leftOut === null ? [oldest, newest] : []))
    .sort();
  return { ...breakdown.result(), oldest: times[0] ?? null, newest: times.at(-1) ?? null };
}

function estimateWarnings({ quality, rows }: SweepCount, selected: number): PreviewWarning[] {
  const message = `Counting took too long, so the figures come from a sample: about ${countOf(rows, 'row')}. No more than ${countOf(selected, 'row')} will be deleted.`;
  return quality === 'estimate' ? [{ code: 'estimate', count: rows, message }] : [];
}

export async function previewSweep(
  options: RepairOptions,
  context: Context,
  source: Source,
  operation: StoredOperation,
): Promise<DryRunResult> {
  const { settings, outbox } = source;
  const { archive, policyHash } = operation;
  const age = duration.parse(operation.selection.olderThan);
  const cutoffs = await outbox.changes.cutoffs(age, policyHash === null ? {} : settings.retention?.byType);
  const selection = await rowSelectionOf(context, source, options.repair, operation, cutoffs);
  const plan = await outbox.changes.plan(selection, archive);
  const lastId = await outbox.sweeps.lastId(selection);

  const count = await outbox.sweeps.count(selection);
  const selected = lastId === undefined ? 0 : count.mostRows;
  const rows = selected === 0 ? [] : await outbox.sweeps.someRows(selection, rowsToWeigh);
  const { partitions, statements = [] } = (selected > 0 && (await planPartitions(source, selection))) || {};
  const samples = rows.slice(0, sampleCount).map((row) => ({ ...row, written: [] }));
  return {
    selected,
    changeSummary: plan.changeSummary,
    sweep: { ...cutoffs, lastId: lastId ?? '', cursor: null, partitions },
    preview: {
      ...breakdownOf(count.groups, context.now()),
      ...(await deletionCosts(source, selection, count, archive, rows)),
      ...(await outbox.sweeps.describe(selection, lastId, archive)),
      change: [...statements, plan.description].join('\n'),
      quality: count.quality,
      cutoff: cutoffs.cutoff,
      samples: describeSamples(settings, plan.changeSummary, archive, samples),
      warnings: [
        ...estimateWarnings(count, selected),
        ...dropWarnings(partitions),
        ...misdatedWarnings(count.misdated),
        ...repairWarnings(options, source, operation, plan),
        ...(await unconsumedWarnings(context, source, selection, age)),
      ],
    },
  };
}
