import { and, eq } from 'drizzle-orm';
import { ConsoleError } from '@/contract/errors';
import { limits } from '@/contract/limits';
import { countOf } from '@/contract/wording';
import { type Context, inTransaction } from '@/core/context';
import { freezeRows, type NewFrozenRow } from '@/core/operations/frozen-rows';
import type { StoredOperation } from '@/core/operations/stored-operation';
import { operations } from '@/db/schema/operations';
import { type Breakdown, startBreakdown } from './breakdown';

/** The dry run was cancelled, or another runner has begun it anew. */
export class StaleAttempt extends Error {}

/** A row that a selection asks for. */
export interface AskedRow extends NewFrozenRow {
  type: string | null;
  createdAt: string | null;
  /** The template of its error. */
  cause?: string;
  /** Why it is not selected after all. */
  leftOut: string | null;
}

export interface Frozen {
  selected: number;
  breakdown: Breakdown;
  firstIds: string[];
}

export const sampleCount = 5;

/** Runs `work` in a store transaction, if this attempt at the dry run is still the one that counts. */
export function inAttempt(
  outer: Context,
  { id, dryRunAttempt }: StoredOperation,
  work: (context: Context) => Promise<void>,
): Promise<void> {
  return inTransaction(outer, async (context) => {
    const current = and(
      eq(operations.id, id),
      eq(operations.status, 'previewing'),
      eq(operations.dryRunAttempt, dryRunAttempt ?? id),
    );
    const found = await context.store
      .select({ id: operations.id })
      .from(operations)
      .where(current)
      .for('no key update');
    if (found.length === 0) throw new StaleAttempt();
    await work(context);
  });
}

export function refuseTooMany(selected: number): void {
  if (selected <= limits.frozenRows) return;
  throw new ConsoleError(
    'too-large',
    `It selects more than ${countOf(limits.frozenRows, 'row')}, the most that one operation can freeze. Narrow the selection.`,
  );
}

/** Writes the selected rows to the store as they stream in. `see` is shown each of them. */
export async function freeze<Row extends AskedRow>(
  context: Context,
  operation: StoredOperation,
  pages: AsyncIterable<Row[]>,
  see: (row: Row) => void,
): Promise<Frozen> {
  const breakdown = startBreakdown(context.now());
  const notFound = new Set(operation.selection.ids);
  const frozen = { selected: 0, firstIds: [] as string[] };
  let writing = Promise.resolve();
  for await (const page of pages) {
    for (const row of page) {
      breakdown.add(row);
      notFound.delete(row.id);
    }
    const rows = page.filter(({ leftOut }) => leftOut === null);
    refuseTooMany(frozen.selected + rows.length);
    const after = frozen.selected;
    // The store writes one page while the source reads the next. A failure is thrown by the next await.
    await writing;
    writing = inAttempt(context, operation, (transaction) => freezeRows(transaction, operation, after, rows));
    writing.catch(() => undefined);
    rows.forEach(see);
    frozen.firstIds.push(...rows.slice(0, sampleCount - frozen.firstIds.length).map(({ id }) => id));
    frozen.selected += rows.length;
  }
  await writing;
  if (notFound.size > 0)
    breakdown.add(
      { type: null, createdAt: null, leftOut: 'Not among the rows that the rest of the selection names' },
      notFound.size,
    );
  return { ...frozen, breakdown: breakdown.result() };
}
