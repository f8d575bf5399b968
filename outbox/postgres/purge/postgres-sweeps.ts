import type { SQL } from 'drizzle-orm';
import { stepsOf } from '@/outbox/postgres/changes/change-steps';
import { planChange, repairScope } from '@/outbox/postgres/changes/plan-change';
import { isSelected, type ResolvedSelection, resolveSelection } from '@/outbox/postgres/changes/selection';
import { takeStatementOf } from '@/outbox/postgres/changes/steps';
import { readRowTexts } from '@/outbox/postgres/dry-run/samples';
import type { SourceDatabase } from '@/outbox/postgres/source-database';
import { allOf, render } from '@/outbox/postgres/sql';
import { unlessTimedOut } from '@/outbox/source-error';
import type { KeyRange, Sweeps } from '@/outbox/sweeps';
import { purgeAdvice } from './advice';
import { countSweep } from './count-sweep';
import { countRows, inKeyRange, readKeyWindow, readLastId, readWindowEnd, weighRows } from './sweep';

/** Protected rows count too. A window is only sized by this; the batch itself leaves them out. */
function isInWindow({ scope, condition }: ResolvedSelection, range: KeyRange): SQL {
  return allOf(inKeyRange(scope.table, range), scope.predicate, condition);
}

export function postgresSweeps(database: SourceDatabase): Sweeps {
  const { read, settings } = database;
  return {
    lastId: (change) =>
      read((transaction, mapping) => readLastId(transaction, repairScope(mapping, change).table)),

    count: (selection) => countSweep(database, selection),

    async someRows(selection, most) {
      const reading = read(
        (transaction, mapping) => {
          const resolved = resolveSelection(mapping, selection);
          return readRowTexts(transaction, resolved.scope, isSelected(resolved), most);
        },
        { statementMs: 1500 },
      );
      return (await unlessTimedOut(reading)) ?? [];
    },

    describe: (selection, lastId, keepsImages) =>
      read(async (transaction, mapping) => {
        const resolved = resolveSelection(mapping, selection);
        const { table } = resolved.scope;
        const steps = stepsOf(transaction, await planChange(transaction, mapping, selection), keepsImages);
        const inRange =
          lastId === undefined ? undefined : inKeyRange(table, { after: lastId, through: lastId });
        // SQL alone cannot tell what an inbox lacks.
        const offersScripts = !selection.protection?.unconsumed && !settings.purge?.dropPartitions;
        const purgeable = offersScripts ? isSelected(resolved) : undefined;
        const cutoff = selection.cutoffs?.cutoff ?? '-infinity';
        return {
          sql: [render(takeStatementOf(steps, allOf(inRange, isSelected(resolved)))).text],
          advice: await purgeAdvice(transaction, table, cutoff, purgeable, settings.timezone),
        };
      }),

    nextWindow: (selection, range, mostKeys, mostBytes) =>
      read(async (transaction, mapping) => {
        const resolved = resolveSelection(mapping, selection);
        const { table } = resolved.scope;
        for (let size = mostKeys; ; size = Math.ceil(size / 2)) {
          const window = await readKeyWindow(transaction, table, range, size);
          if (mostBytes === undefined) return window;
          const weight = await weighRows(transaction, table, isInWindow(resolved, window));
          if (weight.bytes <= mostBytes || size === 1) return { ...window, weight };
        }
      }),

    skipAhead: (selection, range, keys) =>
      read(async (transaction, mapping) => {
        const resolved = resolveSelection(mapping, selection);
        const { table } = resolved.scope;
        const through = await readWindowEnd(transaction, table, range, keys);
        const selected = await countRows(transaction, table, isInWindow(resolved, { ...range, through }));
        return selected === 0 ? through : undefined;
      }),
  };
}
