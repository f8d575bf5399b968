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

// Every ten minutes, so that a visitor who approves it sees it run.
const retention = { keep: '5d', cron: '*/10 * * * *' };

export function demoConfig(url: string): Config {
  const sources = services.map((name) => [
    name,
    { url, table: `${name}.outbox`, ...demoMapping, ...(name === 'payments' && { retention }) },
  ]);
  return configSchema.parse({ sources: Object.fromEntries(sources) });
}
