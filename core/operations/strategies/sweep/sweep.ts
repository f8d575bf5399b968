import { ConsoleError } from '@/contract/errors';
import type { Context } from '@/core/context';
import { runPartitionStep } from '@/core/operations/partitions/drop-partition';
import { nextPartitionOf } from '@/core/operations/partitions/stored-partitions';
import type { StoredOperation } from '@/core/operations/stored-operation';
import { frozenSet } from '@/core/operations/strategies/frozen-set/frozen-set';
import {
  checkRepair,
  frozenCutoffs,
  type RepairOptions,
  rowSelectionOf,
} from '@/core/operations/strategies/repair';
import type { Strategy } from '@/core/operations/strategies/strategy';
import type { Source } from '@/core/sources/source';
import { outsideRange, type RowSelection } from '@/outbox/changes';
import { previewSweep } from './preview-sweep';
import { runSweepBatch } from './sweep-batch';

/**
 * For more rows than can be frozen. The approval is for a cut-off, a last key and a largest count, and the run goes
 * through the table in key order.
 */
export function sweep(options: RepairOptions): Strategy {
  const selectionOf = (context: Context, source: Source, operation: StoredOperation): Promise<RowSelection> =>
    rowSelectionOf(context, source, options.repair, operation, frozenCutoffs(operation));
  return {
    check: (context, source, request) => checkRepair(options, context, source, request),
    preview: (context, source, operation) => previewSweep(options, context, source, operation),

    async compare(context, source, operation) {
      // The run goes no further than the last key of the dry run. An empty table had none.
      const { cursor = null, lastId } = operation.sweep ?? {};
      const range = lastId ? { after: cursor, through: lastId } : undefined;
      const { rows, groups, quality } = await source.outbox.sweeps.count({
        ...(await selectionOf(context, source, operation)),
        range,
      });
      if (quality !== 'exact' || operation.preview?.quality !== 'exact')
        throw new ConsoleError('not-supported', 'The table is too large to count again.');
      const { selected } = operation;
      const beyond = groups.reduce(
        (sum, group) => sum + (group.leftOut === outsideRange ? group.rows : 0),
        0,
      );
      return { unchanged: Math.min(rows, selected), newlyMatching: Math.max(rows - selected, 0) + beyond };
    },

    async runBatch(context, step, progress, most) {
      const { operation, source } = step;
      const partition = nextPartitionOf(operation);
      if (operation.sweep && partition && source.settings.purge?.dropPartitions) {
        const range = { after: null, through: operation.sweep.lastId };
        const selection = { ...(await selectionOf(context, source, operation)), range };
        return runPartitionStep(context, step, partition, selection, progress, most);
      }
      // Rows that were locked when the sweep passed them are frozen, and tried again at the end.
      if (!operation.sweep || operation.sweep.cursor === operation.sweep.lastId)
        return frozenSet(options).runBatch(context, step, progress, most);
      const selection = await selectionOf(context, source, operation);
      return runSweepBatch(context, step, operation.sweep, selection, progress, most);
    },
  };
}
