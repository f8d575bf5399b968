import type { SQL } from 'drizzle-orm';
import type { Exclusion } from '@/outbox/postgres/dry-run/conditions';
import { readTableSize } from '@/outbox/postgres/dry-run/sizes';
import type { StateScope } from '@/outbox/postgres/mapping';
import { countSweep, type SweepGroup } from '@/outbox/postgres/purge/sweep';
import type { Source } from '@/outbox/source';
import { unlessTimedOut } from '@/outbox/source-error';

export interface SweepMeasure {
  quality: 'exact' | 'estimate';
  groups: SweepGroup[];
  rows: number;
  toastedBytes: number;
  /** For an estimate, a figure that the true count is very unlikely to pass. */
  mostRows: number;
}

const exactCountMs = 4000;
const sampledPages = 2000;

function selectedIn(groups: SweepGroup[], figure: 'count' | 'toastedBytes' = 'count'): number {
  return groups.reduce((sum, group) => sum + (group.leftOut === null ? group[figure] : 0), 0);
}

/** Counts the rows that a purge would delete or, where that takes too long, scales up a sample of the table's pages. */
export async function measureSweep(
  source: Source,
  scope: StateScope,
  condition: SQL,
  exclusions: Exclusion[],
): Promise<SweepMeasure> {
  const counted = await unlessTimedOut(
    source.read((transaction) => countSweep(transaction, scope, condition, exclusions), {
      statementMs: exactCountMs,
    }),
  );
  if (counted)
    return {
      quality: 'exact',
      groups: counted,
      rows: selectedIn(counted),
      toastedBytes: selectedIn(counted, 'toastedBytes'),
      mostRows: selectedIn(counted),
    };

  return source.read(async (transaction) => {
    const size = await readTableSize(transaction, scope.table);
    const scale = Math.max(size.pages / sampledPages, 10);
    const sample = await countSweep(transaction, scope, condition, exclusions, 100 / scale);
    const seen = selectedIn(sample);
    // Rows come a page at a time, so the error is that of the count of pages. Three deviations, and three pages for a count of 0.
    const rowsPerPage = size.rows / Math.max(size.pages, 1) || 100;
    const margin = 3 * Math.sqrt(seen * rowsPerPage) + 3 * rowsPerPage;
    const groups = sample.map((group) => ({
      ...group,
      count: Math.round(group.count * scale),
      toastedBytes: group.toastedBytes * scale,
    }));
    return {
      quality: 'estimate',
      groups,
      rows: selectedIn(groups),
      toastedBytes: selectedIn(groups, 'toastedBytes'),
      mostRows: Math.ceil((seen + margin) * scale),
    };
  });
}
