import { type Config, configSchema } from '@/contract/config/config';
import { services } from '@/demo/schema';

export const demoMapping = {
  writable: true,
  columns: {
    createdAt: 'occurred_at',
    dueAt: 'next_attempt_at',
    finishedAt: 'published_at',
    leaseUntil: 'lease_until',
    messageId: 'message_id',
    type: 'event_type',
    aggregate: 'aggregate_id',
    sequence: 'id',
    attempts: 'attempt_count',
    error: 'last_error',
    payload: 'payload',
    headers: 'headers',
  },
  states: {
    pending: "status = 'pending'",
    inFlight: "status = 'processing'",
    dead: "status = 'dead'",
    sent: "status = 'sent'",
    discarded: "status = 'discarded'",
  },
  replay: { set: ["status = 'pending'", 'attempt_count = 0', 'next_attempt_at = now()'] },
  discard: { set: ["status = 'discarded'"] },
};

const allow = ['edit', 'correct', 'erase'];

// The policy runs every ten minutes, so that a visitor who approves it sees it run.
const retention = { keep: '5d', cron: '*/10 * * * *' };

const inboxes = {
  fulfilment: {
    table: 'fulfilment.inbox',
    messageId: 'message_id',
    consumedAt: 'consumed_at',
    grace: '30s',
    keep: '1d',
  },
};

const paidWithoutEvent = {
  description:
    'An order is marked as paid in the transaction that writes its OrderPaid event, so neither exists alone.',
  every: '1m',
  sql: `select id, placed_at from orders.orders
        where status = 'paid' and placed_at > now() - interval '1 day'
          and not exists (select from orders.outbox where aggregate_id = orders.id::text and event_type = 'OrderPaid')`,
};

const stuckSaga = {
  description: 'These orders have waited at one step for an hour. Their shipment events have not arrived.',
  every: '1m',
  sql: `select order_id, step, step_since from fulfilment.sagas
        where step <> 'shipped' and step_since < now() - interval '1 hour' order by step_since`,
};

const ownSettings = {
  orders: { labels: { team: 'checkout' }, checks: { 'paid-without-event': paidWithoutEvent } },
  payments: {
    labels: { team: 'billing' },
    retention,
    autoReplay: [{ q: 'error:EHOSTUNREACH', every: '30s', mostTimes: 5 }],
  },
  shipping: { labels: { team: 'logistics' }, checks: { 'stuck-saga': stuckSaga } },
};

const tracking = {
  table: 'tracking.outbox',
  labels: { team: 'logistics' },
  writable: true,
  columns: { createdAt: 'occurred_at', finishedAt: 'published_at', type: 'event_type', payload: 'payload' },
  states: { pending: 'published_at is null', sent: 'published_at is not null' },
  purge: { dropPartitions: true },
  thresholds: { tableSize: '5MB' },
};

const tenants = { ...demoMapping, table: 'outbox', members: { schemas: 't_*' }, labels: { team: 'billing' } };

export function demoConfig(url: string): Config {
  const sources = services.map((name) => [
    name,
    { url, table: `${name}.outbox`, ...demoMapping, allow, inboxes, ...ownSettings[name] },
  ]);
  return configSchema.parse({
    sources: { ...Object.fromEntries(sources), tracking: { url, ...tracking }, tenants: { url, ...tenants } },
  });
}
