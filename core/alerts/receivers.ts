import { and, count, eq, isNull, sql } from 'drizzle-orm';
import type { ReceiverStatus } from '@/contract/api/alerts';
import { hasLabels, type Receiver } from '@/contract/config/alerts';
import type { Context } from '@/core/context';
import { notices, receiverFailures } from '@/db/schema/alerts';
import type { Failure } from './post-notice';

const routingKeyLength = 32;

/** Keeps a receiver's last failure, which would otherwise go with the notice that was dropped. */
export async function recordAttempt(
  { store, now }: Context,
  receiver: string,
  failure?: Failure,
): Promise<void> {
  if (failure) {
    const last = { at: now(), problem: failure.problem, answer: failure.answer ?? null, recoveredAt: null };
    await store
      .insert(receiverFailures)
      .values({ receiver, ...last })
      .onConflictDoUpdate({ target: receiverFailures.receiver, set: last });
  } else {
    await store
      .update(receiverFailures)
      .set({ recoveredAt: now() })
      .where(and(eq(receiverFailures.receiver, receiver), isNull(receiverFailures.recoveredAt)));
  }
}

/** These are no config errors, because a console that cannot page must still start. */
function problemInSettings({ config }: Context, { pagerDuty, labels }: Receiver): string | undefined {
  const { length } = pagerDuty?.routingKey ?? {};
  if (length !== undefined && length !== routingKeyLength)
    return `Its routingKey has ${length} characters. PagerDuty takes a service's integration key, which has ${routingKeyLength}, and not a REST API key.`;
  if (labels && !Object.values(config.sources).some((source) => hasLabels(source.labels, labels)))
    return 'No source has its labels, so it is sent nothing.';
  return undefined;
}

export async function describeReceivers(context: Context): Promise<ReceiverStatus[]> {
  const { store, config, actor } = context;
  const queues = await store
    .select({
      name: notices.receiver,
      waiting: count(),
      problem: sql<string | null>`max(${notices.problem})`,
    })
    .from(notices)
    .groupBy(notices.receiver);
  const failures = await store.select().from(receiverFailures);
  const seesAnswers = actor.type === 'user' && actor.role === 'admin' && !actor.sources;
  return Object.entries(config.alerts.receivers).map(([name, receiver]) => {
    const queue = queues.find((one) => one.name === name);
    const failure = failures.find((one) => one.receiver === name);
    const failing = queue?.problem ?? (failure?.recoveredAt ? undefined : failure?.problem);
    return {
      name,
      type: receiver.slack ? 'slack' : receiver.pagerDuty ? 'pagerDuty' : 'webhook',
      waiting: queue?.waiting ?? 0,
      problem: [failing, problemInSettings(context, receiver)].filter(Boolean).join(' ') || null,
      lastFailure: failure
        ? {
            at: failure.at.toISOString(),
            problem: failure.problem,
            answer: seesAnswers ? failure.answer : null,
            recoveredAt: failure.recoveredAt?.toISOString() ?? null,
          }
        : null,
    };
  });
}
