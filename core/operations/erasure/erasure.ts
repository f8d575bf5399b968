import { invalidFields } from '@/contract/errors';
import { selectedState } from '@/contract/kinds';
import { runFrozenBatch } from '@/core/operations/runner/frozen-batch';
import { compareRows } from '@/core/operations/strategies/compare-rows';
import { askedRows } from '@/core/operations/strategies/frozen-set/asked-rows';
import type { Strategy } from '@/core/operations/strategies/strategy';
import { eraseNextCopies } from './erase-copies';
import { previewErasure } from './preview-erasure';
import { filterOf, selectionOf } from './search';

/** Freezes a filter's rows in every table and its copies in every chunk. The copies go first, so none can be restored. */
export const erasure: Strategy = {
  async check(_, source, { kind, selection: { q, ...others } }) {
    const state = selectedState(kind, undefined);
    if (!q?.trim() || !state)
      throw invalidFields({
        path: 'select.q',
        problem: "an erasure needs a filter that matches the person's messages.",
      });
    if (Object.values(others).some((part) => part !== undefined))
      throw invalidFields({
        path: 'select',
        problem: 'an erasure takes every state, and selects by `q` alone.',
      });
    const filter = filterOf(source, q);
    for (const { name } of await source.outbox.changes.tables())
      await source.outbox.changes.check({ repair: 'erase', state, table: name, filter });
    return state;
  },

  preview: previewErasure,

  /** The archive is not read again: its rows do not change. */
  async compare(context, source, operation) {
    const selection = await selectionOf(context, source, operation);
    const total = { unchanged: operation.preview?.erasure?.copies ?? 0, newlyMatching: 0 };
    for (const { name } of operation.changeSummary?.tables ?? []) {
      const { unchanged, newlyMatching } = await source.outbox.changes.select(
        { ...selection, table: name },
        (pages) => compareRows(context, operation, askedRows(source.settings, operation, pages)),
      );
      total.unchanged += unchanged;
      total.newlyMatching += newlyMatching;
    }
    return total;
  },

  async runBatch(context, step, progress, most) {
    const copies = await eraseNextCopies(context, step, progress, most);
    if (copies !== undefined) return { rows: copies };
    const { source, operation } = step;
    return runFrozenBatch(context, step, progress, most, async (targets) => {
      const table = operation.changeSummary.tables?.[targets[0]?.tableIndex ?? 0]?.name;
      const selection = { ...(await selectionOf(context, source, operation)), table };
      return { work: { type: 'rows', selection, keepsImages: false, targets } };
    });
  },
};
