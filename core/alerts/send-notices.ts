import { and, eq, lte, min } from 'drizzle-orm';
import type { Receiver } from '@/contract/config/alerts';
import { recordAudit } from '@/core/audit/record-audit';
import { type Context, inTransaction } from '@/core/context';
import { notices } from '@/db/schema/alerts';
import { postNotice, postTimeoutMs, retryDelayMs } from './post-notice';
import { recordAttempt } from './receivers';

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
    .set({ dueAt: new Date(now().getTime() + 2 * postTimeoutMs) })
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
    const failure = await postNotice(receiver, notice);
    if (failure) outer.log.warn({ receiver: name, problem: failure.problem }, 'A notice was not accepted');
    await recordAttempt(outer, name, failure);
    const delayMs = failure && retryDelayMs(notice, failure, attempts, outer.now());
    if (failure && delayMs !== undefined) {
      const dueAt = new Date(outer.now().getTime() + delayMs);
      await outer.store
        .update(notices)
        .set({ attempts: attempts + 1, dueAt, problem: failure.problem })
        .where(eq(notices.sequence, sequence));
      return;
    }
    await inTransaction(outer, async (context) => {
      await context.store.delete(notices).where(eq(notices.sequence, sequence));
      const detail = {
        receiver: name,
        kind: notice.kind,
        rule: notice.rule,
        status: notice.status,
        repeat: notice.repeat,
        escalated: notice.escalated,
      };
      await recordAudit(context, {
        action: failure ? 'notice.dropped' : 'notice.sent',
        source: notice.source,
        reason: failure?.problem,
        detail,
      });
    });
  }
}
