import { type Outcome, outcomes, type Receipt } from '@/contract/api/operations';
import { isConsoleError } from '@/contract/errors';
import { undoKinds } from '@/contract/kinds';
import type { Context } from '@/core/context';
import { sharedReport } from '@/core/reports';
import { compareSelection } from './compare-selection';
import { countConsumed } from './count-consumed';
import { readFrozenOutcomes, type StartedOperation } from './row-outcomes';

type Line = Receipt['outcomes'][number];

const mostDetails = 20;
const mostExamples = 5;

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
      const kept = named(label) || line.details.length < mostDetails ? label : 'Others';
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

async function countOutcomes(context: Context, operation: StartedOperation): Promise<Line[]> {
  const { sweep, selected, applied, unknown, status } = operation;
  const lines = startLines();
  let rows = 0;
  for await (const page of readFrozenOutcomes(context, operation)) {
    rows += page.length;
    for (const { id, outcome, detail } of page)
      if (!sweep || outcome === 'skipped') lines.add(outcome, detail, 1, id);
  }
  if (!sweep && rows === selected) return lines.result();

  // A sweep froze no rows, and expired ones are forgotten, so the counts must do.
  lines.add('done', null, applied);
  lines.add('unknown', null, unknown);
  const rest = selected - applied - unknown - lines.counted('skipped');
  if (status === 'completed')
    lines.add('skipped', sweep ? 'Changed, held or gone since the dry run' : null, rest);
  else lines.add('notRun', null, rest);
  return lines.result();
}

async function countNewlyMatching(context: Context, operation: StartedOperation): Promise<number | null> {
  if (
    operation.sweep ||
    operation.selection.ids ||
    undoKinds.includes(operation.kind) ||
    !operation.finishedAt
  )
    return null;
  try {
    return (await compareSelection(context, operation)).newlyMatching;
  } catch (error) {
    // The rest of the receipt stands without it.
    if (isConsoleError(error)) return null;
    throw error;
  }
}

export function readReceipt(context: Context, operation: StartedOperation): Promise<Receipt> {
  return sharedReport(context, `receipt ${operation.id} ${operation.status}`, async () => ({
    at: context.now().toISOString(),
    // First, so that a row which goes through between the two readings is not consumed and still waiting.
    consumed: await countConsumed(context, operation),
    outcomes: await countOutcomes(context, operation),
    newlyMatching: await countNewlyMatching(context, operation),
  }));
}
