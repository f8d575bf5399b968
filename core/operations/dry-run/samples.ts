import type { SourceSettings } from '@/contract/config/source';
import type { Image } from '@/contract/footprint';
import type { Sample } from '@/contract/operation';
import { maskerFor } from '@/core/masking/masker';
import type { Change } from '@/outbox/postgres/changes/plan-change';
import type { Transaction } from '@/outbox/postgres/connection';
import { longestSampleText, readNewValues, type RowText } from '@/outbox/postgres/dry-run/samples';

type ColumnChange = Sample['changes'][number];

export function maskChanges(settings: SourceSettings, changes: ColumnChange[]): ColumnChange[] {
  const masker = maskerFor(settings);
  const shown = (column: string, text?: string | null): string | null | undefined =>
    text === undefined
      ? text
      : masker.column(column, text && text.slice(0, longestSampleText).toWellFormed());
  return changes.map(({ column, before, after }) => ({
    column,
    before: shown(column, before),
    after: shown(column, after),
  }));
}

/** Each column of a row that comes or goes as a whole. */
export function wholeRow(image: Image<string | null>, side: 'before' | 'after'): ColumnChange[] {
  return Object.entries(image).map(([column, text]) => ({ column, [side]: text }));
}

function effectOf({ action, insertion }: Change, archive: boolean): string {
  const effects = {
    set: 'Updated in place',
    call: "Handed to the mapping's function, which decides what changes",
    move: `Deleted, and inserted into ${insertion?.table.name}`,
    copy: `Copied into ${insertion?.table.name}; the original stays`,
    delete: archive ? 'Deleted, with a copy in the archive' : 'Deleted, with no copy',
  };
  return effects[action];
}

export async function readSamples(
  transaction: Transaction,
  settings: SourceSettings,
  change: Change,
  archive: boolean,
  rows: RowText[],
): Promise<Sample[]> {
  const written = await readNewValues(
    transaction,
    change,
    rows.map(({ id }) => id),
  );
  return rows.map(({ id, type, texts }) => {
    const changes = written.map(({ column, values }) => ({
      column,
      before: texts[column] ?? null,
      after: values ? (values.get(id) ?? null) : '(chosen by the database)',
    }));
    return {
      id,
      type: maskerFor(settings).field('type', type),
      effect: effectOf(change, archive),
      changes: maskChanges(settings, change.action === 'delete' ? wholeRow(texts, 'before') : changes),
    };
  });
}
