import { ConsoleError } from '@/contract/errors';
import type { Context } from '@/core/context';
import type { Arrange } from '@/core/operations/strategies/repair';
import { autoReplayBindingOf } from '@/core/sources/binding';
import type { Candidate } from '@/outbox/changes';
import {
  type DeadRows,
  leftOutReasons,
  sortDeadRows,
  type SortedRow,
  surveyDeadRows,
} from './sort-dead-rows';

async function* canaryFirst(
  context: Context,
  rows: DeadRows,
  canary: SortedRow[],
  pages: AsyncIterable<Candidate[]>,
): AsyncIterable<Candidate[]> {
  yield canary;
  const ids = new Set(canary.map(({ id }) => id));
  let room = rows.rule.mostRows - canary.length;
  for await (const page of sortDeadRows(context, rows, pages))
    yield (
      page
        .filter(({ id }) => !ids.has(id))
        // Without a canary, the rows have died since it was chosen, and wait for the next run.
        .map((row) =>
          row.leftOut !== null || (canary.length > 0 && room-- > 0)
            ? row
            : { ...row, leftOut: leftOutReasons.beyondMostRows },
        )
    );
}

/** For the dry run of an automatic replay: its canary first, and then the other rows that its rule may take. */
export const arrangeAutoReplay: Arrange = async (context, source, { policyHash }, asked, overtakenIds) => {
  const rule = source.settings.autoReplay.find(
    (one) => autoReplayBindingOf(context, source.settings, one).hash === policyHash,
  );
  if (!rule) throw new ConsoleError('conflict', 'The rule of automatic replay has changed.');
  const rows = { source, rule, selection: { ...asked, showsNeighbours: true }, overtakenIds };
  const { canary } = await surveyDeadRows(context, rows);
  return {
    selection: rows.selection,
    canary: canary.length,
    reorder: (pages) => canaryFirst(context, rows, canary, pages),
  };
};
