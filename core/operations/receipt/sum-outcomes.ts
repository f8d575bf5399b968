import { kindTraits } from '@/contract/kinds';
import { type Outcome, outcomes, type Receipt } from '@/contract/receipt';
import { type Context, findSource } from '@/core/context';
import { pagesOfFrozenRows } from '@/core/operations/frozen-rows';
import type { StoredOperation } from '@/core/operations/stored-operation';
import { type RowOutcome, storedOutcomeOf } from './row-outcomes';

type Line = Receipt['outcomes'][number];

export const mostDetails = 20;
export const mostExamples = 5;
export const otherDetails = 'Others';

function startLines(): {
  add(outcome: Outcome, detail: string | null, count: number, id?: string): void;
  counted(outcome: Outcome): number;
  result(): Line[];
} {
  const lines = new Map<Outcome, Line>(
    outcomes.map((outcome) => [outcome, { outcome, count: 0, details: [] }]),
  );
  return {
    add(outcome, label, count, id) {
      const line = lines.get(outcome);
      if (!line || count <= 0) return;
      line.count += count;
      if (label === null) return;
      const named = (wanted: string): Line['details'][number] | undefined =>
        line.details.find((detail) => detail.label === wanted);
      const kept = named(label) || line.details.length < mostDetails ? label : otherDetails;
      if (!named(kept)) line.details.push({ label: kept, count: 0, exampleIds: [] });
      const detail = named(kept);
      if (detail) detail.count += count;
      if (detail && id !== undefined && detail.exampleIds.length < mostExamples) detail.exampleIds.push(id);
    },
    counted: (outcome) => lines.get(outcome)?.count ?? 0,
    result: () =>
      [...lines.values()]
        .filter(({ count }) => count > 0)
        .map((line) => ({ ...line, details: line.details.toSorted((a, b) => b.count - a.count) })),
  };
}

export type Totals = Pick<Receipt, 'outcomes' | 'consumed' | 'lacking'>;

/** A row that the relay has not delivered cannot be in an inbox, so only delivered ones count as lacking. */
function addAnswers(
  inboxes: Map<string, { count: number; lacking: number }>,
  { inboxAnswers, outcome }: RowOutcome,
): void {
  for (const [inbox, answer] of Object.entries(inboxAnswers)) {
    const sums = inboxes.get(inbox) ?? { count: 0, lacking: 0 };
    inboxes.set(inbox, sums);
    if (answer === 'consumed') sums.count += 1;
    if (answer === 'lacking' && outcome === 'delivered') sums.lacking += 1;
  }
}

export async function sumOutcomes(
  context: Context,
  operation: StoredOperation,
  pages: AsyncIterable<RowOutcome[]>,
): Promise<Totals> {
  const { kind, sweep, selected, applied, unknown, rolledBack, status } = operation;
  const lines = startLines();
  const inboxes = new Map<string, { count: number; lacking: number }>();
  let rows = 0;
  for await (const page of pages) {
    rows += page.length;
    for (const row of page) {
      if (!sweep || row.outcome === 'skipped') lines.add(row.outcome, row.detail, 1, row.id);
      addAnswers(inboxes, row);
    }
  }
  // A sweep has no frozen rows, and those of an expired archive are deleted, so the operation's counts are used.
  if (sweep || rows < selected) {
    lines.add('done', null, applied);
    lines.add('unknown', null, unknown);
    lines.add('rolledBack', null, rolledBack);
    const rest = selected - applied - unknown - rolledBack - lines.counted('skipped');
    // The first release did not count the rows that were not run.
    const isCounted = status === 'completed' || (operation.finishedAt && !operation.receiptIsLive);
    const notRun = isCounted ? operation.notRun : rest;
    lines.add('notRun', null, notRun);
    const hasSweptAll = sweep && status === 'completed';
    lines.add('skipped', hasSweptAll ? 'Changed, held or gone since the dry run' : null, rest - notRun);
  }
  const isAsked = kindTraits[kind].followsDelivery && applied > 0;
  const configured = Object.keys(
    (isAsked && findSource(context, operation.sourceId)?.settings.inboxes) || {},
  );
  const consumed = [...new Set([...configured, ...inboxes.keys()])].map((inbox) => ({
    inbox,
    count: inboxes.get(inbox)?.count ?? null,
  }));
  const lacking = [...inboxes].flatMap(([inbox, sums]) =>
    sums.lacking > 0 ? [{ inbox, count: sums.lacking }] : [],
  );
  return { outcomes: lines.result(), consumed, lacking };
}

/** From the store alone. */
export function sumStoredRows(context: Context, operation: StoredOperation): Promise<Totals> {
  async function* pages(): AsyncIterable<RowOutcome[]> {
    for await (const rows of pagesOfFrozenRows(context, operation))
      yield rows.map((row) => storedOutcomeOf(operation, row));
  }
  return sumOutcomes(context, operation, pages());
}
