import { selectedCauses } from '@/contract/operation';
import type { Context } from '@/core/context';
import type { Step } from '@/core/operations/batches/step';
import { rewriteContent } from '@/core/operations/content/rewrite-content';
import type { RowToChange } from '@/core/operations/frozen-rows';
import { type PrepareBatch, runFrozenBatch } from '@/core/operations/runner/frozen-batch';
import type { Progress } from '@/core/operations/runner/progress';
import { compareRows } from '@/core/operations/strategies/compare-rows';
import {
  checkRepair,
  frozenCutoffs,
  type RepairOptions,
  rowSelectionOf,
} from '@/core/operations/strategies/repair';
import type { Strategy } from '@/core/operations/strategies/strategy';
import { confirmWithInboxes } from '@/core/protection/ask-inboxes';
import { causeOf } from '@/core/triage/causes/cause-of';
import type { Rewrite } from '@/outbox/batches';
import type { Repair } from '@/outbox/changes';
import { askedRows } from './asked-rows';
import { overtakenReason, overtakenToLeaveOut } from './overtaken';
import { previewFrozenSet } from './preview-frozen-set';

/** A row is taken only if the selection would still ask for it, by the same tests as in `compare`. */
async function prepareBatch(
  repair: Repair,
  context: Context,
  { operation, source }: Step,
  progress: Progress,
  rows: RowToChange[],
): ReturnType<PrepareBatch> {
  const causes = selectedCauses(operation.selection);
  // The rows of the batch stand in for the selection's ids.
  const withoutIds = {
    ...operation,
    selection: { ...operation.selection, ids: undefined, receipt: undefined },
  };
  const selection = await rowSelectionOf(context, source, repair, withoutIds, frozenCutoffs(operation));
  const overtaken = (progress.overtakenIds ??= await overtakenToLeaveOut(source, operation, selection));
  const rewrite: Rewrite = (content) => {
    const result = rewriteContent(source.settings, operation, content);
    return typeof result === 'string' ? undefined : result.after;
  };
  return {
    work: {
      type: 'rows',
      selection: await confirmWithInboxes(context, source, selection, { ids: rows.map(({ id }) => id) }),
      keepsImages: operation.archive,
      targets: rows.filter(({ id }) => !overtaken?.has(id)),
      hasCause: causes && ((error) => causes.includes(causeOf(source.settings, error).id)),
      rewrite: operation.change ? rewrite : undefined,
    },
    skipped: rows.filter(({ id }) => overtaken?.has(id)).map(({ id }) => ({ id, reason: overtakenReason })),
  };
}

/** The dry run freezes each selected row in the store, and the run changes those that are still as they were. */
export function frozenSet(options: RepairOptions): Strategy {
  const { repair } = options;
  return {
    check: (context, source, request) => checkRepair(options, context, source, request),
    preview: (context, source, operation) => previewFrozenSet(options, context, source, operation),

    async compare(context, source, operation) {
      const selection = await rowSelectionOf(context, source, repair, operation, frozenCutoffs(operation));
      const leftOutIds = await overtakenToLeaveOut(source, operation, selection);
      return source.outbox.changes.select(selection, (pages) =>
        compareRows(context, operation, askedRows(source.settings, operation, pages, leftOutIds)),
      );
    },

    runBatch: (context, step, progress, most) =>
      runFrozenBatch(context, step, progress, most, (rows) =>
        prepareBatch(repair, context, step, progress, rows),
      ),
  };
}
