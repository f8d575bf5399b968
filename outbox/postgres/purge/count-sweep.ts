import { sql } from 'drizzle-orm';
import type { RowSelection } from '@/outbox/changes';
import { type ResolvedSelection, resolveSelection } from '@/outbox/postgres/changes/selection';
import type { Transaction } from '@/outbox/postgres/connection';
import { typeLabel } from '@/outbox/postgres/dry-run/candidates';
import { ageTime, exclusionOf } from '@/outbox/postgres/dry-run/conditions';
import { readTableSize, toastedBytes } from '@/outbox/postgres/dry-run/sizes';
import type { SourceDatabase } from '@/outbox/postgres/source-database';
import { allOf, anyOf } from '@/outbox/postgres/sql';
import { isoText } from '@/outbox/postgres/time';
import { unlessTimedOut } from '@/outbox/source-error';
import type { SweepCount, SweepGroup } from '@/outbox/sweeps';

/** An exact count is worth the wait: a run that has deleted that many rows need not search the rest of the table. */
const exactCountMs = 8000;
const sampledPages = 2000;

/** Counts by type, over the whole table or over `percent` of its pages. */
function countGroups(
  transaction: Transaction,
  { scope, condition, exclusions, isMisdated }: ResolvedSelection,
  percent?: number,
): Promise<SweepGroup[]> {
  const time = ageTime(scope);
  const { finishedAt } = scope.columns;
  // No cut-off ever reaches these rows, so they would pile up unseen.
  const undated =
    scope.state === 'sent' && finishedAt
      ? [{ reason: 'No finish time, so its age is unknown', condition: sql`${finishedAt.stored} is null` }]
      : [];
  const isCounted = anyOf(condition, ...undated.map((exclusion) => exclusion.condition));
  const sampled = percent === undefined ? sql`` : sql`tablesample system (${percent}::float4)`;
  return transaction.rows<SweepGroup>(sql`
    select ${typeLabel(scope)} as type, ${exclusionOf([...undated, ...exclusions])} as "leftOut", count(*)::float8 as rows,
      sum(${toastedBytes(scope.table)})::float8 as "largeValueBytes", count(*) filter (where ${isMisdated})::float8 as misdated,
      ${isoText(time.toInstant(sql`min(${time.stored})`))} as oldest, ${isoText(time.toInstant(sql`max(${time.stored})`))} as newest
    from ${scope.table.sql} ${sampled} where ${allOf(scope.predicate, isCounted)} group by 1, 2`);
}

type Totals = Pick<SweepCount, 'rows' | 'largeValueBytes' | 'misdated'>;

function totalOf(groups: SweepGroup[]): Totals {
  const selected = groups.filter(({ leftOut }) => leftOut === null);
  const sumOf = (figure: keyof Totals): number => selected.reduce((sum, group) => sum + group[figure], 0);
  return { rows: sumOf('rows'), largeValueBytes: sumOf('largeValueBytes'), misdated: sumOf('misdated') };
}

async function estimate(transaction: Transaction, selection: ResolvedSelection): Promise<SweepCount> {
  const size = await readTableSize(transaction, selection.scope.table);
  const scale = Math.max(size.pages / sampledPages, 10);
  const sample = await countGroups(transaction, selection, 100 / scale);
  const seen = totalOf(sample).rows;
  // Rows are sampled a page at a time. The margin is three standard deviations, plus three pages in case none was seen.
  const rowsPerPage = size.rows / Math.max(size.pages, 1) || 100;
  const margin = 3 * Math.sqrt(seen * rowsPerPage) + 3 * rowsPerPage;
  const groups = sample.map((group) => ({
    ...group,
    rows: Math.round(group.rows * scale),
    misdated: Math.round(group.misdated * scale),
    largeValueBytes: group.largeValueBytes * scale,
  }));
  return { quality: 'estimate', groups, ...totalOf(groups), mostRows: Math.ceil((seen + margin) * scale) };
}

/** Counts the selected rows or, where that takes too long, scales up a sample of the table's pages. */
export async function countSweep({ read }: SourceDatabase, selection: RowSelection): Promise<SweepCount> {
  const groups = await unlessTimedOut(
    read((transaction, mapping) => countGroups(transaction, resolveSelection(mapping, selection)), {
      statementMs: exactCountMs,
    }),
  );
  if (groups) return { quality: 'exact', groups, ...totalOf(groups), mostRows: totalOf(groups).rows };
  return read((transaction, mapping) => estimate(transaction, resolveSelection(mapping, selection)));
}
