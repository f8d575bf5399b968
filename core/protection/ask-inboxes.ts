import { isConsoleError } from '@/contract/errors';
import type { Context } from '@/core/context';
import { readHorizon } from '@/core/reconciliation/compare-inbox';
import { type Inbox, readSubjects } from '@/core/reconciliation/readings';
import { addUnconsumed } from '@/core/reconciliation/unconsumed';
import type { Source } from '@/core/sources/source';
import type { RowSelection } from '@/outbox/changes';
import type { SelectedRow } from '@/outbox/reconciliation';
import { isSourceError, SourceError } from '@/outbox/source-error';
import type { KeyRange } from '@/outbox/sweeps';

/** Whatever is wrong with an inbox, the purge is sound and should wait until it is mended. */
function asTemporary({ name }: Inbox, error: unknown): never {
  if (!isConsoleError(error)) throw error;
  const failure = isSourceError(error, 'timedOut') ? 'timedOut' : 'unavailable';
  throw new SourceError(`The inbox ${name} cannot be read. ${error.message}`, failure);
}

/** Those of these rows that the inbox does not have. They are listed as unconsumed, unless it may have forgotten them. */
async function findLacking(context: Context, inbox: Inbox, rows: SelectedRow[]): Promise<SelectedRow[]> {
  if (rows.length === 0) return [];
  const messageIds = rows.flatMap(({ messageId }) => messageId ?? []);
  const consumed = await inbox.source.outbox.reconciliation
    .readInbox(inbox.settings, (findConsumed) => findConsumed(messageIds))
    .catch((error: unknown) => asTemporary(inbox, error));
  const lacking = rows.filter(({ messageId }) => messageId === null || !consumed.has(messageId));
  if (lacking.length === 0) return [];
  const horizon = await readHorizon(inbox).catch((error: unknown) => asTemporary(inbox, error));
  const lost = lacking.flatMap(({ messageId, ...row }) =>
    messageId !== null && (horizon === null || row.sentAt >= horizon) ? [{ ...row, messageId }] : [],
  );
  await addUnconsumed(context, inbox, lost);
  return lacking;
}

/**
 * Narrows the selection of one `keepUnconsumed` batch to the rows that every inbox which expects them has now. The
 * background comparison is not enough: it never sees a row that commits late, or is restored, behind its cursor.
 */
export async function confirmWithInboxes(
  context: Context,
  source: Source,
  selection: RowSelection,
  batch: { ids: string[] } | KeyRange,
): Promise<RowSelection> {
  const { protection } = selection;
  if (!protection?.unconsumed) return selection;
  const { inboxes } = await readSubjects(context, [source]);
  const settings = inboxes.map((inbox) => inbox.settings);
  const { reconciliation } = source.outbox;
  const rows = await ('ids' in batch
    ? reconciliation.selectedRows(settings, { ...selection, ids: batch.ids })
    : reconciliation.selectedRows(settings, selection, batch));
  const confirmed = new Set(rows);
  for (const [index, inbox] of inboxes.entries()) {
    const expected = rows.filter(({ isExpected }) => isExpected[index]);
    for (const row of await findLacking(context, inbox, expected)) confirmed.delete(row);
  }
  return { ...selection, protection: { ...protection, confirmed: [...confirmed] } };
}
