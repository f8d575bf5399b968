import { and, gt, inArray, isNotNull, isNull, ne, or, type SQL, sql } from 'drizzle-orm';
import type { Percentiles } from '@/contract/api/reconciliation';
import { hour } from '@/contract/duration';
import { limits } from '@/contract/limits';
import type { Context } from '@/core/context';
import { type InboxResult, unconsumedMessages } from '@/db/schema/reconciliation';
import type { Inbox } from './readings';
import { addUnconsumed, ofInbox } from './unconsumed';

const pageSize = 5000;
const recheckSize = 1000;

function percentilesOf(spans: [from: string | null, to: string | null | undefined][]): Percentiles | null {
  // A consumer can be done before the relay has marked the row as sent.
  const seconds = spans
    .map(([from, to]) => Math.max(Date.parse(to ?? '') - Date.parse(from ?? ''), 0) / 1000)
    .filter(Number.isFinite)
    .sort((a, b) => a - b);
  const at = (share: number): number => seconds[Math.ceil(share * seconds.length) - 1] ?? 0;
  return seconds.length === 0 ? null : { p50: at(0.5), p95: at(0.95), p99: at(0.99) };
}

/** A message that was sent before this may have been consumed and then removed by the inbox's own retention. */
export async function readHorizon({ source, settings }: Inbox): Promise<string | null> {
  const { keep, consumedAt } = settings;
  if (keep === undefined && consumedAt === undefined) return null;
  const ago = await source.outbox.reconciliation.timeAgo(keep ?? hour);
  if (keep !== undefined || consumedAt === undefined) return ago;
  // An inbox is taken to keep messages for at least an hour. Otherwise an empty one would pass for one just cleaned.
  const oldest = await source.outbox.reconciliation.oldestConsumed({ ...settings, consumedAt });
  return oldest !== null && oldest < ago ? oldest : ago;
}

/** Compares the next sent rows with the inbox, and looks at some known unconsumed ones again. Returns a function that stores the outcome. */
export async function compareInbox(
  context: Context,
  inbox: Inbox,
): Promise<(transaction: Context) => Promise<InboxResult>> {
  const { source, settings } = inbox;
  const { reconciliation } = source.outbox;
  const last = inbox.reading?.result;
  const { sequence, purgedBy, isGone } = unconsumedMessages;
  const known = last
    ? await context.store
        .select()
        .from(unconsumedMessages)
        .where(and(ofInbox(inbox), gt(sequence, last.recheckedThrough)))
        .orderBy(sequence)
        .limit(recheckSize)
    : [];
  // While the comparison keeps up, no message that it looks for is old enough to have left the inbox.
  const isCurrent =
    last?.through &&
    context.now().getTime() - Date.parse(last.through) < Math.min(settings.keep ?? hour, hour);
  const horizon = isCurrent ? null : await readHorizon(inbox);
  const listed = await context.store.$count(unconsumedMessages, ofInbox(inbox));
  const size = Math.min(pageSize, Math.max(limits.unconsumedMessages - (last ? listed : 0), 0));
  const {
    before,
    rows: page,
    stillWanted,
  } = await reconciliation.sentRows(settings, {
    from: horizon ?? last?.from ?? null,
    after: last?.cursor ?? null,
    limit: size,
    recheck: known.map(({ id }) => id),
  });

  const expected = page.flatMap(({ messageId, isExpected, ...row }) =>
    isExpected && messageId !== null ? [{ ...row, messageId }] : [],
  );
  const messageIds = [...expected, ...known].map(({ messageId }) => messageId);
  const consumed = await reconciliation.readInbox(settings, (findConsumed) => findConsumed(messageIds));
  const missing = expected.filter(({ messageId }) => !consumed.has(messageId));
  const isAmong = (rows: typeof known): SQL =>
    inArray(
      sequence,
      rows.map((row) => row.sequence),
    );
  const hasArrived = isAmong(known.filter(({ messageId }) => consumed.has(messageId)));
  const isUnwanted = isAmong(known.filter(({ id }) => !stillWanted.has(id)));
  // A message that a purge took is still lost, so it stays listed.
  const isSettled = or(hasArrived, and(isUnwanted, isNull(purgedBy)));
  const caughtUp = page.length < size;
  const end = page.at(-1);
  const hasGap = horizon !== null && (!last?.through || last.through < horizon);

  return async (transaction) => {
    const { store } = transaction;
    await store.delete(unconsumedMessages).where(and(ofInbox(inbox), last ? isSettled : undefined));
    await store
      .update(unconsumedMessages)
      .set({ isGone: isUnwanted })
      .where(and(ofInbox(inbox), isAmong(known), isNotNull(purgedBy), ne(isGone, sql`(${isUnwanted})`)));
    const unconsumed = await addUnconsumed(transaction, inbox, missing);
    return {
      cursor: end ? { sentAt: end.sentAt, id: end.id } : (last?.cursor ?? null),
      from: hasGap ? horizon : (last?.from ?? null),
      through: caughtUp ? before : (end?.sentAt ?? last?.through ?? null),
      caughtUp,
      unconsumed,
      recheckedThrough: known.length === recheckSize ? (known.at(-1)?.sequence ?? 0) : 0,
      writeToPublish:
        percentilesOf(expected.map(({ createdAt, sentAt }) => [createdAt, sentAt])) ??
        last?.writeToPublish ??
        null,
      publishToConsume:
        percentilesOf(expected.map(({ sentAt, messageId }) => [sentAt, consumed.get(messageId)])) ??
        last?.publishToConsume ??
        null,
    };
  };
}
