import { and, count, eq, gt, inArray, type SQL } from 'drizzle-orm';
import type { Percentiles } from '@/contract/api/reconciliation';
import { hour } from '@/contract/duration';
import { limits } from '@/contract/limits';
import type { Context } from '@/core/context';
import { maskerFor } from '@/core/masking/masker';
import { type InboxResult, unconsumedMessages } from '@/db/schema/reconciliation';
import type { Inbox } from './readings';

const pageSize = 5000;
const recheckSize = 1000;

export function ofInbox({ source, name }: Inbox): SQL | undefined {
  return and(eq(unconsumedMessages.sourceId, source.id), eq(unconsumedMessages.inbox, name));
}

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
async function readHorizon({ source, settings }: Inbox): Promise<string | null> {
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
  const { sequence } = unconsumedMessages;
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
  const size = Math.min(pageSize, limits.unconsumedMessages - (last?.unconsumed ?? 0));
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
  const missing = expected
    .filter(({ messageId }) => !consumed.has(messageId))
    .map(({ id, messageId, type, sentAt }) => ({
      sourceId: source.id,
      inbox: inbox.name,
      id,
      messageId,
      type: maskerFor(source.settings).field('type', type),
      sentAt,
    }));
  const settled = known
    .filter(({ id, messageId }) => consumed.has(messageId) || !stillWanted.has(id))
    .map((row) => row.sequence);
  const caughtUp = page.length < size;
  const end = page.at(-1);
  const hasGap = horizon !== null && (!last?.through || last.through < horizon);

  return async ({ store }) => {
    await store
      .delete(unconsumedMessages)
      .where(and(ofInbox(inbox), last ? inArray(sequence, settled) : undefined));
    if (missing.length > 0) await store.insert(unconsumedMessages).values(missing).onConflictDoNothing();
    const [total] = await store.select({ count: count() }).from(unconsumedMessages).where(ofInbox(inbox));
    return {
      cursor: end ? { sentAt: end.sentAt, id: end.id } : (last?.cursor ?? null),
      from: hasGap ? horizon : (last?.from ?? null),
      through: caughtUp ? before : (end?.sentAt ?? last?.through ?? null),
      caughtUp,
      unconsumed: total?.count ?? 0,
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
