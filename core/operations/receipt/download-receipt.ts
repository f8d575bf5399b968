import { stringify } from 'csv-stringify/sync';
import { operationEndpoints } from '@/contract/api/operations';
import { kindTraits } from '@/contract/kinds';
import { defineAction } from '@/core/action';
import { type Context, findSource } from '@/core/context';
import { startExport } from '@/core/export-slots';
import { summarizeOperation } from '@/core/operations/describe-operation';
import { followReplay } from '@/core/operations/outcomes/follow-replay';
import { showPartitions } from '@/core/operations/partitions/stored-partitions';
import { requireRows } from '@/core/operations/require-rows';
import type { StartedOperation } from '@/core/operations/stored-operation';
import { readReceipt } from './read-receipt';
import { receiptMarkdown } from './receipt-markdown';
import { loadStarted, readFrozenOutcomes, readSweptOutcomes, type RowOutcome } from './row-outcomes';

const lackedBy = ({ inboxAnswers }: RowOutcome): string =>
  Object.keys(inboxAnswers)
    .filter((inbox) => inboxAnswers[inbox] === 'lacking')
    .join('; ');

function hasInboxAnswers(
  context: Context,
  { kind, sourceId, receiptIsLive, totals }: StartedOperation,
): boolean {
  const inboxes = totals?.consumed ?? Object.keys(findSource(context, sourceId)?.settings.inboxes ?? {});
  return kindTraits[kind].followsDelivery && !receiptIsLive && inboxes.length > 0;
}

async function* csvLines(context: Context, operation: StartedOperation): AsyncGenerator<string> {
  await followReplay(context, operation);
  const withInboxes = hasInboxAnswers(context, operation);
  yield stringify([['id', 'outcome', 'detail', 'new_id', ...(withInboxes ? ['lacked_by'] : [])]], {
    bom: true,
  });
  for (const pages of [readSweptOutcomes(context, operation), readFrozenOutcomes(context, operation)]) {
    for await (const page of pages)
      yield stringify(
        page.map((row) => [
          row.id,
          row.outcome,
          row.detail,
          row.newId,
          ...(withInboxes ? [lackedBy(row)] : []),
        ]),
        { escape_formulas: true },
      );
  }
}

export const downloadReceipt = defineAction(
  operationEndpoints.downloadReceipt,
  async (context, { id, format }) => {
    const operation = await loadStarted(context, id);
    const name = `receipt-${operation.id}`;
    if (format === 'csv') requireRows(operation);
    if (format === 'csv')
      return {
        filename: `${name}.csv`,
        contentType: 'text/csv; charset=utf-8',
        chunks: await startExport(csvLines(context, operation)),
      };
    const text = receiptMarkdown(
      { ...summarizeOperation(operation), partitions: showPartitions(operation) },
      await readReceipt(context, operation),
      `${context.publicUrl}/operations/${operation.id}`,
    );
    return { filename: `${name}.md`, contentType: 'text/markdown; charset=utf-8', chunks: [text] };
  },
);
