import { randomUUID } from 'node:crypto';
import type { TransactionSql } from 'postgres';
import type { Service } from './schema';

export type Payload = { orderId: string } & Record<string, string | number>;

/** What travels to the consumer. `id` is the same on every attempt and replay, so that duplicates can be told. */
export interface Message {
  id: string;
  type: string;
  payload: Payload;
}

/** Resolves once the broker has taken responsibility for the message. */
export type Publish = (message: Message) => Promise<void>;

/** A refusal that another attempt cannot change. */
export class PermanentError extends Error {}

/**
 * Call it in the transaction of the change that it announces, so that both commit or neither does, and after
 * that change: the lock on the changed row is what numbers one order's events in the order of their commits.
 */
export async function addEvent(
  transaction: TransactionSql,
  service: Service,
  type: string,
  payload: Payload,
): Promise<void> {
  const headers = { 'content-type': 'application/json', 'correlation-id': randomUUID() };
  await transaction`
    insert into ${transaction(service)}.outbox (aggregate_id, event_type, payload, headers)
    values (${payload.orderId}, ${type}, ${transaction.json(payload)}, ${transaction.json(headers)})`;
}
