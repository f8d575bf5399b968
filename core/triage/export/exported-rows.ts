import type { Image } from '@/contract/change-summary';
import type { StoredText } from '@/contract/long-text';
import type { State } from '@/contract/states';
import { maskerFor } from '@/core/masking/masker';
import { type Cursor, firstCursor } from '@/core/triage/selection/cursor';
import type { MessageSelection } from '@/core/triage/selection/selection';
import { takeStep } from '@/core/triage/selection/step';
import { hasIdIn } from '@/outbox/postgres/keys';
import { type ListedScope, narrowed } from '@/outbox/postgres/messages/scopes';
import { inOrderOf } from '@/outbox/postgres/messages/summaries';
import { readValues } from '@/outbox/postgres/messages/values';
import type { Source } from '@/outbox/source';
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

async function* rowsWithIds(source: Source, scope: ListedScope, ids: string[]): AsyncGenerator<ExportedRow> {
  const { table } = scope;
  const masker = maskerFor(source.settings);
  const wanted = table.columns.map((column) => ({ expression: column.sql, most: longestInBulk }));
  const rows = await source.read((transaction) =>
    readValues(transaction, narrowed(scope, hasIdIn(table, ids)), wanted, ids.length),
  );
  for (const { id, state, values } of inOrderOf(ids, rows)) {
    const columns: [string, StoredText][] = [];
    for (const [index, { name, sql }] of table.columns.entries()) {
      const value = values[index];
      const text = value?.cut
        ? masker.longColumn(
            name,
            await readLongValue(source, { ...scope, predicate: hasIdIn(table, [id]) }, sql, value),
          )
        : masker.column(name, value?.text ?? null);
      columns.push([name, text]);
    }
    yield { id, state, columns: Object.fromEntries(columns) };
  }
}

/** Each reading is a transaction of its own, so a slow download holds nothing open on the source. */
export async function* exportedRows(
  source: Source,
  scopes: ListedScope[],
  selection: MessageSelection,
): AsyncGenerator<ExportedRow> {
  for (let cursor: Cursor | null = firstCursor(false); cursor;) {
    const scope = scopes[cursor.scope];
    const { matches, next } = await takeStep(source, selection, cursor, idsPerStep);
    const ids = matches.map(({ id }) => id);
    for (let start = 0; scope && start < ids.length; start += rowsPerRead)
      yield* rowsWithIds(source, scope, ids.slice(start, start + rowsPerRead));
    cursor = next;
  }
}
