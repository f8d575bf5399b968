import { messageEndpoints } from '@/contract/api/messages';
import { jsonLines } from '@/contract/long-text';
import { defineAction } from '@/core/action';
import { recordExport } from '@/core/audit/record-export';
import { inChunks, startExport } from '@/core/export-slots';
import { maskerFor } from '@/core/masking/masker';
import { requireSourceOrGroup } from '@/core/sources/groups';
import { isGroup } from '@/core/sources/source';
import { csvLines } from './export/csv-lines';
import { type ExportedRow, exportedRows } from './export/exported-rows';
import { exportOfGroup } from './groups/group-export';
import { checkSelection } from './selection/selection';

interface Format {
  contentType: string;
  lines(rows: AsyncIterable<ExportedRow>, columns: string[]): AsyncIterable<string>;
}

const formats: Record<'ndjson' | 'csv', Format> = {
  ndjson: { contentType: 'application/x-ndjson', lines: jsonLines },
  csv: { contentType: 'text/csv; charset=utf-8', lines: csvLines },
};

export const exportMessages = defineAction(
  messageEndpoints.exportMessages,
  async (context, { name, format, ...input }) => {
    const source = requireSourceOrGroup(context, name);
    const { state, cause, q, ids } = input;
    const selection = checkSelection(source.settings, input);
    const { columns, rows } = isGroup(source)
      ? await exportOfGroup(context, source, selection)
      : { columns: await source.outbox.messages.columnNames(state), rows: exportedRows(source, selection) };

    // Masked, because the audit log is kept for ever.
    const filter = q ? maskerFor(source.settings).text(q) : undefined;
    const detail = { format, state, filter, cause, filtered: Boolean(q), ids: ids?.length };
    const chunks = inChunks(formats[format].lines(rows, columns));
    return {
      filename: `${name}-${state ?? 'messages'}.${format}`,
      contentType: formats[format].contentType,
      chunks: await startExport(recordExport(context, { subject: 'message', source: name, detail }, chunks)),
    };
  },
);
