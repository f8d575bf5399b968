// Which dead rows a rule of automatic replay may take.
import type { AutoReplayRule } from '@/contract/config/auto-replay';
import { limits } from '@/contract/limits';
import type { Context } from '@/core/context';
import { overtakenReason } from '@/core/operations/strategies/frozen-set/overtaken';
import type { Source } from '@/core/sources/source';
import { type Candidate, notMatching, type RowSelection } from '@/outbox/changes';
import { readReplayCounts } from './replay-counts';

export const leftOutReasons = {
  exhausted: 'Replayed automatically as often as `mostTimes` allows',
  behindDead: 'An earlier event of its aggregate stays dead',
  beyondMostRows: 'Beyond `mostRows`, so a later run takes it',
};

/** What one reading of the dead rows needs. */
export interface DeadRows {
  source: Source;
  rule: AutoReplayRule;
  /** With `showsNeighbours`, since a dead row with another cause holds back the later rows of its aggregate. */
  selection: RowSelection;
  overtakenIds?: Set<string>;
}

export type SortedRow = Candidate & { times: number };

/** The matching rows, each left out or not. They come in their aggregates' order. */
export async function* sortDeadRows(
  context: Context,
  { source, rule, overtakenIds }: DeadRows,
  pages: AsyncIterable<Candidate[]>,
): AsyncIterable<SortedRow[]> {
  const heldBack = new Set<string>();
  function whyNot({ id, aggregate }: Candidate, times: number): string | null {
    if (times >= rule.mostTimes) return leftOutReasons.exhausted;
    if (overtakenIds?.has(id)) return overtakenReason;
    return aggregate !== null && heldBack.has(aggregate) ? leftOutReasons.behindDead : null;
  }
  let read = 0;
  for await (const page of pages) {
    const matching = page.filter(({ leftOut }) => leftOut !== notMatching);
    const counts = await readReplayCounts(
      context,
      source.id,
      matching.map(({ messageId = '' }) => messageId),
    );
    const sorted: SortedRow[] = [];
    for (const row of page) {
      const times = counts[sorted.length] ?? 0;
      const leftOut = row.leftOut ?? whyNot(row, times);
      if (leftOut !== null && row.aggregate !== null) heldBack.add(row.aggregate);
      if (leftOut !== notMatching) sorted.push({ ...row, times, leftOut });
    }
    yield sorted;
    read += sorted.length;
    if (read >= limits.autoReplayedRows) return;
  }
}

export interface Survey {
  ready: number;
  exhausted: number;
  outOfOrder: number;
  /** The least-tried rows among those that are the first of their aggregate. */
  canary: SortedRow[];
}

export function surveyDeadRows(context: Context, rows: DeadRows): Promise<Survey> {
  const { source, rule, selection } = rows;
  const size = Math.min(Math.max(source.settings.pace.canary, 1), rule.mostRows);
  return source.outbox.changes.select(selection, async (pages) => {
    const survey: Survey = { ready: 0, exhausted: 0, outOfOrder: 0, canary: [] };
    const aggregates = new Set<string | null>();
    for await (const page of sortDeadRows(context, rows, pages)) {
      for (const row of page) {
        if (row.leftOut === null && (row.aggregate === null || !aggregates.has(row.aggregate)))
          survey.canary.push(row);
        aggregates.add(row.aggregate);
        survey[
          row.leftOut === null
            ? 'ready'
            : row.leftOut === leftOutReasons.exhausted
              ? 'exhausted'
              : 'outOfOrder'
        ] += 1;
      }
      survey.canary = survey.canary.sort((a, b) => a.times - b.times).slice(0, size);
    }
    return survey;
  });
}
