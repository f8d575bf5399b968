import { stringify } from 'csv-stringify/sync';
import { messageEndpoints } from '@/contract/api/messages';
import { defineAction } from '@/core/action';
import { recordAuditAlone } from '@/core/audit/record-audit';
import { requireSource } from '@/core/context';
import { startExport } from '@/core/export-slots';
import { type ExportedRow, exportedRows } from './export/exported-rows';
import { selectedScopes } from './selection/selection';

interface Format {
  contentType: string;
  head(columns: string[]): string;
  line(row: ExportedRow, columns: string[]): string;
}

// Quoting every text tells an empty one from NULL.
const csvLine = (cells: (string | null)[]): string =>
  stringify([cells], { escape_formulas: true, quoted_string: true, record_delimiter: 'windows' });

const formats: Record<'ndjson' | 'csv', Format> = {
  ndjson: { contentType: 'application/x-ndjson', head: () => '', line: (row) => `${JSON.stringify(row)}\n` },
  csv: {
    contentType: 'text/csv; charset=utf-8',
    // Without the byte order mark, spreadsheets do not read it as UTF-8.
    head: (columns) => `\ufeff${csvLine(['_id', '_state', ...columns])}`,
    line: (row, columns) => csvLine([row.id, row.state, ...columns.map((name) => row.columns[name] ?? null)]),
  },
};

const chunkLength = 64 * 1024;

async function* chunksOf(
  format: Format,
  columns: string[],
  rows: AsyncIterable<ExportedRow>,
): AsyncGenerator<string> {
  let chunk = format.head(columns);
  for await (const row of rows) {
    chunk += format.line(row, columns);
    if (chunk.length < chunkLength) continue;
    yield chunk;
    chunk = '';
  }
  if (chunk) yield chunk;
}

export const exportMessages = defineAction(
  messageEndpoints.exportMessages,
  async (context, { name, format, ...selection }) => {
    const source = requireSource(context, name);
    const scopes = await source.read(async (_, mapping) => selectedScopes(mapping, selection));
    const columns = [...new Set(scopes.flatMap(({ table }) => table.columns.map((column) => column.name)))];

    const { state, cause, q, ids } = selection;
    const detail = { format, state, cause, filtered: Boolean(q), ids: ids?.length };
    await recordAuditAlone(context, { action: 'message.exported', source: name, detail });
    return {
      filename: `${name}-${state ?? 'messages'}.${format}`,
      contentType: formats[format].contentType,
      chunks: await startExport(chunksOf(formats[format], columns, exportedRows(source, scopes, selection))),
    };
  },
);
