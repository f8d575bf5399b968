import { randomUUID } from 'node:crypto';
import type { Sql } from 'postgres';
import { type Message, PermanentError, type Publish } from './outbox';

interface Relay {
  sql: Sql;
  /** The schema of its outbox. */
  service: string;
  publish: Publish;
  batchSize: number;
  /** Longer than a publish can take. Once it lapses, another relay may send the row again. */
  leaseMs: number;
  maxAttempts: number;
  firstRetryMs: number;
}

interface Claim extends Message {
  leaseId: string;
  attempt: number;
}

export const relayDefaults = { batchSize: 25, leaseMs: 30_000, maxAttempts: 6, firstRetryMs: 1000 };

/** Doubles with each attempt. Half of it is random, so that rows which failed together do not return together. */
export function backoffMs(firstRetryMs: number, attempt: number): number {
  return firstRetryMs * 2 ** (attempt - 1) * (0.5 + Math.random() / 2);
}

/**
 * One statement, so that no transaction stays open while the broker is called: the lease keeps other relays away
 * instead. The attempt is counted here, so that a message which crashes its relay runs out of attempts too.
 */
function claim({ sql, service, batchSize, leaseMs }: Relay): Promise<Claim[]> {
  return sql<Claim[]>`
    with due as (
      select id from ${sql(service)}.outbox candidate
      where (status = 'pending' and next_attempt_at <= now() or status = 'processing' and lease_until < now())
        -- Only an aggregate's first undelivered row may go. A dead one holds up the rest until a person acts.
        and not exists (
          select from ${sql(service)}.outbox earlier
          where earlier.aggregate_id = candidate.aggregate_id and earlier.id < candidate.id
            and earlier.status in ('pending', 'processing', 'dead'))
      order by occurred_at, id
      limit ${batchSize}
      for update skip locked)
    update ${sql(service)}.outbox
    set status = 'processing', attempt_count = attempt_count + 1,
        lease_id = ${randomUUID()}, lease_until = now() + ${leaseMs} * interval '1 millisecond'
    from due where outbox.id = due.id
    returning message_id as id, event_type as type, payload, lease_id as "leaseId", attempt_count as attempt`;
}

/** Returns the failure, if there was one. */
async function attemptDelivery(
  relay: Relay,
  { leaseId: _, attempt, ...message }: Claim,
): Promise<Error | void> {
  if (attempt > relay.maxAttempts) return new Error('The lease lapsed during the last attempt');
  return relay.publish(message).catch((error: Error) => error);
}

async function deliver(relay: Relay, claimed: Claim): Promise<void> {
  const { sql, service, maxAttempts, firstRetryMs } = relay;
  const failure = await attemptDelivery(relay, claimed);
  // A crash on this line sends the message twice. That is the pattern's price, and why the consumer has an inbox.
  const outcome = !failure
    ? sql`status = 'sent', published_at = now(), last_error = null`
    : failure instanceof PermanentError || claimed.attempt >= maxAttempts
      ? sql`status = 'dead', last_error = ${failure.message}`
      : sql`status = 'pending', last_error = ${failure.message},
            next_attempt_at = now() + ${backoffMs(firstRetryMs, claimed.attempt)} * interval '1 millisecond'`;
  // The update does nothing if another relay has claimed the row meanwhile, or someone has repaired it.
  await sql`
    update ${sql(service)}.outbox set ${outcome}, lease_id = null, lease_until = null
    where message_id = ${claimed.id} and status = 'processing' and lease_id = ${claimed.leaseId}`;
}

/** Claims and delivers one batch, and returns its size. Any number of relays can share an outbox. */
export async function relayBatch(relay: Relay): Promise<number> {
  const batch = await claim(relay);
  // No two rows of a batch belong to one aggregate, so they can go at once.
  await Promise.all(batch.map((claimed) => deliver(relay, claimed)));
  return batch.length;
}
