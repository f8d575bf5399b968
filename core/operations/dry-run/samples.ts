import type { ChangeSummary, Image } from '@/contract/change-summary';
import type { SourceSettings } from '@/contract/config/source';
import type { Sample } from '@/contract/operation';
import { maskerFor } from '@/core/masking/masker';
import { longestSampleText, type SampleRow } from '@/outbox/changes';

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

function effectOf({ action, into }: ChangeSummary, archive: boolean): string {
  const effects: Record<ChangeSummary['action'], string> = {
    undo: 'Set back to what it was',
    set: 'Updated in place',
    call: "Handed to the mapping's function, which decides what changes",
    move: `Deleted, and inserted into ${into?.name}`,
    copy: `Copied into ${into?.name}; the original stays`,
    insert: `A new message is inserted into ${into?.name}; the original stays`,
    delete: archive ? 'Deleted, with a copy in the archive' : 'Deleted, with no copy',
  };
  return effects[action];
}

/** Rows as the approver sees them: masked, with what the change does to each. */
export function describeSamples(
  settings: SourceSettings,
  change: ChangeSummary,
  archive: boolean,
  rows: SampleRow[],
): Sample[] {
  return rows.map(({ id, type, texts, written }) => {
    const changes = written.map(({ column, text }) => ({
      column,
      before: texts[column] ?? null,
      after: text === undefined ? '(chosen by the database)' : text,
    }));
    return {
      id,
      type: maskerFor(settings).field('type', type),
      effect: effectOf(change, archive),
      changes: maskChanges(settings, change.action === 'delete' ? wholeRow(texts, 'before') : changes),
    };
  });
}
