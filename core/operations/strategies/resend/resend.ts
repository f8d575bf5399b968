import { invalidFields } from '@/contract/errors';
import type { Context } from '@/core/context';
import type { Step } from '@/core/operations/batches/step';
import type { RowToChange } from '@/core/operations/frozen-rows';
import { type PrepareBatch, runFrozenBatch } from '@/core/operations/runner/frozen-batch';
import type { Progress } from '@/core/operations/runner/progress';
import { compareRows } from '@/core/operations/strategies/compare-rows';
import { frozenSet } from '@/core/operations/strategies/frozen-set/frozen-set';
import {
  checkRepair,
  frozenCutoffs,
  readCutoffs,
  type RepairOptions,
  rowSelectionOf,
} from '@/core/operations/strategies/repair';
import type { Strategy } from '@/core/operations/strategies/strategy';
import { renameColumns } from '@/core/operations/strategies/undo/column-names';
import { archivedWarnings } from './archived-warnings';
import { previewResend } from './preview-resend';
import { imagesFor } from './resent-images';
import { selectResentRows } from './select-resent-rows';

/** Each change between table and archive costs the batch's transaction several statements. */
const mostChanges = 10;

function fittingRows(rows: RowToChange[]): number {
  let changes = 0;
  const isArchived = (row?: RowToChange): boolean => !!row?.originBatchId;
  const end = rows.findIndex(
    (row, index) => isArchived(row) !== isArchived(rows[index - 1]) && (changes += 1) > mostChanges,
  );
  return end === -1 ? rows.length : end;
}

async function prepareBatch(
  { repair }: RepairOptions,
  context: Context,
  { operation, source }: Step,
  progress: Progress,
  rows: RowToChange[],
): ReturnType<PrepareBatch> {
  // The rows of the batch stand in for the selection's ids.
  const withoutIds = {
    ...operation,
    selection: { ...operation.selection, ids: undefined, receipt: undefined },
  };
  const images = await imagesFor(context, operation, progress, rows);
  const found = rows.map((row) => ({ row, image: images.get(row.id) }));
  return {
    work: {
      type: 'resend',
      selection: await rowSelectionOf(context, source, repair, withoutIds, frozenCutoffs(operation)),
      keepsImages: true,
      targets: found.flatMap(({ row, image }) =>
        typeof image === 'string'
          ? []
          : { ...row, image: image && renameColumns(operation.selection, image) },
      ),
      convert: operation.selection.convert ?? {},
      mayRepublish: operation.preview?.warnings.some(({ code }) => code === 'publishes-again') ?? false,
    },
    skipped: found.flatMap(({ row, image }) =>
      typeof image === 'string' ? { id: row.id, reason: image } : [],
    ),
  };
}

/** Freezes sent rows of the table and the archive as one set. It replays the first, and inserts the others as replayed. */
export function resendWithArchive(options: RepairOptions): Strategy {
  return {
    takesArchived: true,

    async check(context, source, request) {
      const { columns, convert, leaveOutOvertaken, ...selection } = request.selection;
      if (leaveOutOvertaken)
        throw invalidFields({
          path: 'select.leaveOutOvertaken',
          problem: 'it cannot go with `archived`, since the newer events may be archived too.',
        });
      const state = await checkRepair(options, context, source, { ...request, selection });
      await source.outbox.resending.plan({ repair: options.repair, state });
      return state;
    },

    preview: (context, source, operation) => previewResend(options, context, source, operation),

    async compare(context, source, operation) {
      const selection = await rowSelectionOf(
        context,
        source,
        options.repair,
        operation,
        frozenCutoffs(operation),
      );
      return compareRows(
        context,
        operation,
        selectResentRows(context, { source, select: operation.selection, selection }),
      );
    },

    runBatch: (context, step, progress, most) =>
      runFrozenBatch(
        context,
        step,
        progress,
        most,
        (rows) => prepareBatch(options, context, step, progress, rows),
        fittingRows,
      ),
  };
}

/** A frozen set of the table's sent rows, whose dry run says what the archive has besides. */
export function resendFromTable(options: RepairOptions): Strategy {
  const strategy = frozenSet(options);
  return {
    ...strategy,
    async preview(context, source, operation) {
      const result = await strategy.preview(context, source, operation);
      const cutoffs = await readCutoffs(source, operation.selection);
      const selection = await rowSelectionOf(context, source, options.repair, operation, cutoffs);
      if (result.selected === selection.ids?.length) return result;
      const warnings = await archivedWarnings(context, source, operation, selection);
      return {
        ...result,
        lateWarnings: async () => [...warnings, ...((await result.lateWarnings?.()) ?? [])],
      };
    },
  };
}
