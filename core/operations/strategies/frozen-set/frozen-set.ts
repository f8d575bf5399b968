import { runFrozenBatch } from '@/core/operations/runner/frozen-batch';
import { compareRows } from '@/core/operations/strategies/compare-rows';
import {
  checkRepair,
  frozenCutoffs,
  type RepairOptions,
  rowSelectionOf,
} from '@/core/operations/strategies/repair';
import type { Strategy } from '@/core/operations/strategies/strategy';
import { askedRows } from './asked-rows';
import { overtakenToLeaveOut } from './overtaken';
import { previewFrozenSet } from './preview-frozen-set';

/** The dry run freezes each selected row in the store, and the run changes those that are still as they were. */
export function frozenSet(options: RepairOptions): Strategy {
  const { repair } = options;
  return {
    check: (_, source, request) => checkRepair(options, source, request),
    preview: (context, source, operation) => previewFrozenSet(options, context, source, operation),

    async compare(context, source, operation) {
      const selection = await rowSelectionOf(context, source, repair, operation, frozenCutoffs(operation));
      const leftOutIds = await overtakenToLeaveOut(source, operation, selection);
      return source.outbox.changes.select(selection, (pages) =>
        compareRows(context, operation, askedRows(source.settings, operation, pages, leftOutIds)),
      );
    },

    runBatch: (context, step, progress, most) =>
      runFrozenBatch(context, step, progress, most, async (targets) => {
        const { operation, source } = step;
        const { state, protection } = await rowSelectionOf(context, source, repair, operation, undefined);
        const selection = { repair, state, protection, cutoffs: operation.sweep ?? undefined };
        return { work: { type: 'rows', selection, keepsImages: operation.archive, targets } };
      }),
  };
}
