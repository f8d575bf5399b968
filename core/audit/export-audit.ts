import { stringify } from 'csv-stringify/sync';
import { auditEndpoints } from '@/contract/api/audit';
import { defineAction } from '@/core/action';
import { startExport } from '@/core/export-slots';
import { headAt, matching, pagesOfEntries, presentEntry, type StoredEntry } from './entries';
import { recordAuditAlone } from './record-audit';

const columns = ['sequence', 'at', 'actor', 'action', 'source', 'operation', 'reason', 'detail', 'head'];

const exported = (entry: StoredEntry): object => ({ ...presentEntry(entry), head: headAt(entry) });

async function* asNdjson(pages: AsyncIterable<StoredEntry[]>): AsyncGenerator<string> {
  for await (const page of pages) yield page.map((entry) => `${JSON.stringify(exported(entry))}\n`).join('');
}

async function* asCsv(pages: AsyncIterable<StoredEntry[]>): AsyncGenerator<string> {
  yield stringify([columns], { bom: true });
  for await (const page of pages) yield stringify(page.map(exported), { columns, escape_formulas: true });
}

export const exportAudit = defineAction(
  auditEndpoints.exportAudit,
  async (context, { format, ...filter }) => {
    await recordAuditAlone(context, { action: 'audit.exported', detail: { format, filter } });
    const pages = pagesOfEntries(context.store, matching(context.actor, filter));
    return format === 'csv'
      ? {
          filename: 'audit.csv',
          contentType: 'text/csv; charset=utf-8',
          chunks: await startExport(asCsv(pages)),
        }
      : {
          filename: 'audit.ndjson',
          contentType: 'application/x-ndjson',
          chunks: await startExport(asNdjson(pages)),
        };
  },
);
