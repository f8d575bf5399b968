import { stringify } from 'csv-stringify/sync';
import { operationEndpoints } from '@/contract/api/operations';
import { defineAction } from '@/core/action';
import type { Context } from '@/core/context';
import { startExport } from '@/core/export-slots';
import { summarizeOperation } from '@/core/operations/describe-operation';
import { readReceipt } from './read-receipt';
import { receiptMarkdown } from './receipt-markdown';
import { loadStarted, readFrozenOutcomes, readSweptOutcomes, type StartedOperation } from './row-outcomes';

async function* csvLines(context: Context, operation: StartedOperation): AsyncGenerator<string> {
  yield stringify([['id', 'outcome', 'detail', 'new_id']], { bom: true });
  for (const pages of [readSweptOutcomes(context, operation), readFrozenOutcomes(context, operation)]) {
    for await (const page of pages)
      yield stringify(
        page.map(({ id, outcome, detail, newId }) => [id, outcome, detail, newId]),
        { escape_formulas: true },
      );
  }
}

export const downloadReceipt = defineAction(
  operationEndpoints.downloadReceipt,
  async (context, { id, format }) => {
    const operation = await loadStarted(context, id);
    const name = `receipt-${operation.id}`;
    if (format === 'csv')
      return {
        filename: `${name}.csv`,
        contentType: 'text/csv; charset=utf-8',
        chunks: await startExport(csvLines(context, operation)),
      };
    const text = receiptMarkdown(
      summarizeOperation(operation),
      await readReceipt(context, operation),
      `${context.publicUrl}/operations/${operation.id}`,
    );
    return { filename: `${name}.md`, contentType: 'text/markdown; charset=utf-8', chunks: [text] };
  },
);
