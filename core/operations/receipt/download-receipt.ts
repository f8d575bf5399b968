import { stringify } from 'csv-stringify/sync';
import { operationEndpoints } from '@/contract/api/operations';
import { kindTraits } from '@/contract/kinds';
import { defineAction } from '@/core/action';
import { type Context, findSource } from '@/core/context';
import { startExport } from '@/core/export-slots';
import { describeOperation } from '@/core/operations/describe-operation';
import { followReplay } from '@/core/operations/outcomes/follow-replay';
import { requireRows } from '@/core/operations/require-rows';
import {
  loadOperation,
  type StartedOperation,
  type StoredOperation,
} from '@/core/operations/stored-operation';
import { readReceipt } from './read-receipt';
import { receiptMarkdown } from './receipt-markdown';
import { hasNotRun, readFrozenOutcomes, readSweptOutcomes, type RowOutcome } from './row-outcomes';
import { joinMemberId } from '@/contract/member-id';
import { isIncluded, memberOf, readParts } from '@/core/operations/group/parts';

const lackedBy = ({ inboxAnswers }: RowOutcome): string =>
  Object.keys(inboxAnswers)
    .filter((inbox) => inboxAnswers[inbox] === 'lacking')
    .join('; ');

function hasInboxAnswers(
  context: Context,
  { kind, sourceId, receiptIsLive, totals }: StoredOperation,
): boolean {
  const inboxes = totals?.consumed ?? Object.keys(findSource(context, sourceId)?.settings.inboxes ?? {});
  return kindTraits[kind].followsDelivery && !receiptIsLive && inboxes.length > 0;
}

/** `parts` is the operation itself, unless it is on a group. */
async function* csvLines(
  context: Context,
  operation: StoredOperation,
  parts: StartedOperation[],
): AsyncGenerator<string> {
  await followReplay(context, operation);
  const withInboxes = parts.some((part) => hasInboxAnswers(context, part));
  const header = ['id', 'outcome', 'detail', 'new_id', ...(withInboxes ? ['lacked_by'] : [])];
  yield stringify([operation.hasParts ? [...header, 'member'] : header], { bom: true });
  for (const part of parts) {
    const member = operation.hasParts ? memberOf(operation, part) : undefined;
    const shown = (id: string): string => (member === undefined ? id : joinMemberId(member, id));
    const cellsOf = (row: RowOutcome): (string | null)[] => [
      shown(row.id),
      row.outcome,
      row.detail,
      row.newId && shown(row.newId),
      ...(withInboxes ? [lackedBy(row)] : []),
      ...(member === undefined ? [] : [member]),
    ];
    for (const pages of [readSweptOutcomes(context, part), readFrozenOutcomes(context, part)])
      for await (const page of pages) yield stringify(page.map(cellsOf), { escape_formulas: true });
  }
}

async function downloadCsv(context: Context, operation: StoredOperation): ReturnType<typeof startExport> {
  const parts = operation.hasParts ? await readParts(context, operation, isIncluded) : [operation];
  parts.forEach(requireRows);
  // A part that waits for its turn has its rows, all of them not run.
  const started = parts.flatMap(({ changeSummary, ...part }) =>
    changeSummary ? [{ ...part, changeSummary }] : [],
  );
  return startExport(csvLines(context, operation, started));
}

export const downloadReceipt = defineAction(
  operationEndpoints.downloadReceipt,
  async (context, { id, format }) => {
    const operation = await loadOperation(context, id);
    if (!operation.startedAt) throw hasNotRun();
    const name = `receipt-${operation.id}`;
    if (format === 'csv')
      return {
        filename: `${name}.csv`,
        contentType: 'text/csv; charset=utf-8',
        chunks: await downloadCsv(context, operation),
      };
    const text = receiptMarkdown(
      await describeOperation(context, operation),
      await readReceipt(context, operation),
      `${context.publicUrl}/operations/${operation.id}`,
    );
    return { filename: `${name}.md`, contentType: 'text/markdown; charset=utf-8', chunks: [text] };
  },
);
