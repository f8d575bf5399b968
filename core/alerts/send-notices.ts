import { and, eq, lte, min } from 'drizzle-orm';
import type { Receiver } from '@/contract/config/alerts';
import { day, minute, second } from '@/contract/duration';
import { recordAudit } from '@/core/audit/record-audit';
import { type Context, inTransaction } from '@/core/context';
import { loggableError } from '@/core/loggable-error';
import { notices } from '@/db/schema/alerts';
import { type NoticeRequest, requestFor } from './notice-formats';

interface Failure {
  problem: string;
  /** The receiver rejected this notice's content, so a retry would fail too and delay the notices behind it. */
  isFinal?: boolean;
  retryAfterMs?: number;
}

const timeoutMs = 10 * second;
const giveUpAfterMs = 3 * day;

async function post({ url, body, headers }: NoticeRequest): Promise<Failure | undefined> {
  try {
    const response = await fetch(url, {
      method: 'POST',
      body,
      headers: { 'content-type': 'application/json', ...headers },
      redirect: 'manual',
      signal: AbortSignal.timeout(timeoutMs),
    });
    await response.body?.cancel();
    if (response.ok) return undefined;
    const retryAfterMs = Math.min(Number(response.headers.get('retry-after')) * second || 0, 10 * minute);
    return {
      problem: `It answered ${response.status}.`,
      isFinal: [400, 413, 422].includes(response.status),
      retryAfterMs,
    };
  } catch (error) {
    const { code, message } = loggableError(error);
    return { problem: `It cannot be reached: ${typeof code === 'string' ? code : message}.` };
  }
}

/** Only a receiver's oldest notice can be claimed, and by one replica, so "resolved" never arrives before "firing". */
async function claimNext(
  { store, now }: Context,
  receiver: string,
): Promise<typeof notices.$inferSelect | undefined> {
  const oldest = store
    .select({ sequence: min(notices.sequence) })
    .from(notices)
    .where(eq(notices.receiver, receiver));
  const [claimed] = await store
    .update(notices)
    .set({ dueAt: new Date(now().getTime() + 2 * timeoutMs) })
    .where(and(eq(notices.sequence, oldest), lte(notices.dueAt, now())))
    .returning();
  return claimed;
}

/** Sends a receiver's notices in order, until none is due. */
export async function sendNotices(
  outer: Context,
  name: string,
  receiver: Receiver,
  signal: AbortSignal,
): Promise<void> {
  while (!signal.aborted) {
    const claimed = await claimNext(outer, name);
    if (!claimed) return;
    const { sequence, notice, attempts } = claimed;
    const failure = await post(requestFor(receiver, notice));
    const now = outer.now().getTime();
    if (failure) outer.log.warn({ receiver: name, problem: failure.problem }, 'A notice was not accepted');
    if (failure && !failure.isFinal && now - Date.parse(notice.at) < giveUpAfterMs) {
      const dueAt = new Date(
        now + Math.max(Math.min(2 ** attempts * second, minute), failure.retryAfterMs ?? 0),
      );
      await outer.store
        .update(notices)
        .set({ attempts: attempts + 1, dueAt, problem: failure.problem })
        .where(eq(notices.sequence, sequence));
      return;
    }
    await inTransaction(outer, async (context) => {
      await context.store.delete(notices).where(eq(notices.sequence, sequence));
      const detail = { receiver: name, kind: notice.kind, rule: notice.rule, status: notice.status };
      await recordAudit(context, {
        action: failure ? 'notice.dropped' : 'notice.sent',
        source: notice.source,
        reason: failure?.problem,
        detail,
      });
    });
  }
}
