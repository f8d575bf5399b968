import type { Image } from '@/contract/change-summary';
import type { StoredText } from '@/contract/long-text';
import type { State } from '@/contract/states';
import { type Masker, maskerFor } from '@/core/masking/masker';
import type { Source } from '@/core/sources/source';
import type { Selection } from '@/core/triage/selection/selection';
import { takeStep } from '@/core/triage/selection/step';
import { type Cursor, firstCursor } from '@/outbox/cursor';
import type { WholeRow } from '@/outbox/messages';
import { readLongValue } from './long-value';

export interface ExportedRow {
  id: string;
  state: State | null;
  /** Each column's stored text, masked. */
  columns: Image;
}

const idsPerStep = 4000;
const rowsPerRead = 250;
/** Longer values are read one at a time. */
const longestInBulk = 32_000;

async function maskedRow(masker: Masker, { id, state, columns }: WholeRow): Promise<ExportedRow> {
  const texts: [string, StoredText][] = [];
  for (const { name, value } of columns) {
    const text = value?.cut
      ? masker.longColumn(name, await readLongValue(value))
      : masker.column(name, value?.text ?? null);
    texts.push([name, text]);
  }
  return { id, state, columns: Object.fromEntries(texts) };
}

/** Each reading is a transaction of its own, so a slow download holds nothing open on the source. */
export async function* exportedRows(source: Source, selection: Selection): AsyncGenerator<ExportedRow> {
  const masker = maskerFor(source.settings);
  for (let cursor: Cursor | null = firstCursor(false); cursor;) {
    const { rows, next } = await takeStep(source, selection, cursor, idsPerStep);
    for (let start = 0; start < rows.length; start += rowsPerRead) {
      const part = rows.slice(start, start + rowsPerRead);
      for (const row of await source.outbox.messages.wholeRows(selection.query, part, longestInBulk))
        yield await maskedRow(masker, row);
    }
    cursor = next;
  }
}
