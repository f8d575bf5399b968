import { stringify } from 'csv-stringify/sync';
import { gathered, isLong, type LongText, type StoredText } from '@/contract/long-text';
import type { ExportedRow } from './exported-rows';

// Quoting every text tells an empty one from NULL.
const csvOf = (cells: (string | null)[]): string =>
  stringify([cells], { escape_formulas: true, quoted_string: true, eof: false });

/** A spreadsheet takes a cell for a formula by its first characters alone. */
async function* longCell(text: LongText): AsyncGenerator<string> {
  let isFirst = true;
  for await (const piece of gathered(text.pieces(), 1)) {
    yield isFirst ? csvOf([piece]).slice(0, -1) : piece.replaceAll('"', '""');
    isFirst = false;
  }
  yield '"';
}

async function* csvLine(cells: StoredText[]): AsyncGenerator<string> {
  if (cells.every((cell): cell is string | null => !isLong(cell))) return yield `${csvOf(cells)}\r\n`;
  for (const [index, cell] of cells.entries()) {
    if (index > 0) yield ',';
    yield* isLong(cell) ? longCell(cell) : [csvOf([cell])];
  }
  yield '\r\n';
}

export async function* csvLines(rows: AsyncIterable<ExportedRow>, columns: string[]): AsyncGenerator<string> {
  // Without the byte order mark, spreadsheets do not read it as UTF-8.
  yield '\ufeff';
  yield* csvLine(['_id', '_state', ...columns]);
  for await (const row of rows)
    yield* csvLine([row.id, row.state, ...columns.map((name) => row.columns[name] ?? null)]);
}
