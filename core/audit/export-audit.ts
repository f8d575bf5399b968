import { stringify } from 'csv-stringify/sync';
import { auditEndpoints } from '@/contract/api/audit';
import { defineAction } from '@/core/action';
import { startExport } from '@/core/export-slots';
import { headAt, matching, pagesOfEntries, presentEntry, type StoredEntry } from './entries';
import { recordExport } from './record-export';

const columns = ['sequence', 'at', 'actor', 'action', 'source', 'operation', 'reason', 'detail', 'head'];

const exported = (entry: StoredEntry): object => ({ ...presentEntry(entry), head: headAt(entry) });

async function* asNdjson(pages: AsyncIterable<StoredEntry[]>): AsyncGenerator<string> {
  for await (const page of pages) yield page.map((entry) => `${JSON.stringify(exported(entry))}\n`).join('');
}

async function* asCsv(pages: AsyncIterable<StoredEntry[]>): AsyncGenerator<string> {
  yield stringify([columns], { bom: true });
  for await (const page of pages) yield stringify(page.map(exported), { columns, escape_formulas: true });
}

const formats = {
  csv: { contentType: 'text/csv; charset=utf-8', write: asCsv },
  ndjson: { contentType: 'application/x-ndjson', write: asNdjson },
};

export const exportAudit = defineAction(
  auditEndpoints.exportAudit,
  async (context, { format, ...filter }) => {
    const { contentType, write } = formats[format];
    const chunks = write(pagesOfEntries(context.store, matching(context.actor, filter)));
    return {
      filename: `audit.${format}`,
      contentType,
      chunks: await startExport(
        recordExport(context, { subject: 'audit', detail: { format, filter } }, chunks),
      ),
    };
  },
);
