import { lostIdsShown, nameLostRows } from '@/contract/archive';
import type { ChangeSummary } from '@/contract/change-summary';
import { ConsoleError } from '@/contract/errors';
import type { PreviewWarning } from '@/contract/operation';
import { countOf } from '@/contract/wording';
import type { Context } from '@/core/context';
import { freeze, type Frozen } from '@/core/operations/dry-run/freeze';
import type { StoredOperation } from '@/core/operations/stored-operation';
import { startArchiveReading } from '@/core/operations/strategies/archive-reading';
import type { Source } from '@/core/sources/source';
import { cameFromArchive } from '@/outbox/undoing';
import type { ColumnCheck } from './check-columns';
import { selectUndoneRows, type UndoneRow } from './select-undone-rows';

/** Freezes the rows that can be put back, and warns of those that cannot. */
export async function freezeUndoneRows(
  context: Context,
  source: Source,
  operation: StoredOperation,
  original: ChangeSummary,
  columnCheck: ColumnCheck,
): Promise<Frozen & { warnings: PreviewWarning[] }> {
  const lost = { rows: 0, ids: [] as string[], reasons: new Set<string | null>() };
  const reading = startArchiveReading(context, operation);
  async function* checkedPages(): AsyncIterable<UndoneRow[]> {
    for await (const page of selectUndoneRows(context, source, operation, original, reading)) {
      for (const { id, leftOut } of page.filter(({ origin }) => !origin)) {
        if ((lost.rows += 1) <= lostIdsShown) lost.ids.push(id);
        lost.reasons.add(leftOut);
      }
      await columnCheck.add(
        page.flatMap(({ origin, leftOut }) =>
          origin && leftOut === null && !cameFromArchive(origin) ? origin : [],
        ),
      );
      yield page;
    }
  }
  let existing = 0;
  const frozen = await freeze(
    context,
    operation,
    checkedPages(),
    (row) => (existing += row.keyExists ? 1 : 0),
  );
  await columnCheck.finish();

  const warnings = reading.warnings();
  if (lost.rows > 0) {
    const rows = `${countOf(lost.rows, 'row')} cannot be put back: ${nameLostRows(lost)}.`;
    if (frozen.selected === 0) throw new ConsoleError('conflict', `${rows} ${[...lost.reasons].join('. ')}.`);
    warnings.push({
      code: 'archive-damaged',
      count: lost.rows,
      message: `Part of the archive is damaged or missing, so ${rows} The archive's download lists every id.`,
    });
  }
  if (existing > 0)
    warnings.push({
      code: 'duplicates',
      count: existing,
      message: `${countOf(existing, 'key is', 'keys are')} in the table again. Those rows will be skipped.`,
    });
  return { ...frozen, warnings };
}
