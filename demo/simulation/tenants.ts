import { randomInt } from 'node:crypto';
import type { Sql } from 'postgres';
import { relayBatch, relayDefaults } from '@/demo/relay';
import { outboxOf } from '@/demo/schema';

/** The shop also bills for other merchants, each of whom has a schema. */
export const tenants = Array.from({ length: 20 }, (_, index) => `t_${String(index + 1).padStart(2, '0')}`);

/** An outage that is over left these, so one replay on the group delivers them all. */
const deadRows: Record<string, number> = { t_07: 240, t_12: 85 };
const sentRows = 200;

const invoice = `(1000 + n)::text, 'InvoiceIssued', jsonb_build_object('orderId', (1000 + n)::text, 'amountCents', 500 + n * 37 % 9000)`;

export function seedTenants(pool: Sql): Promise<void> {
  return pool.begin(async (sql) => {
    const [made] = await sql`select from pg_namespace where nspname = 't_01'`;
    if (made) return;
    for (const tenant of tenants)
      await sql.unsafe(`
        create schema ${tenant};
        ${outboxOf(tenant)}
        insert into ${tenant}.outbox (aggregate_id, event_type, payload, occurred_at, status, attempt_count, published_at)
        select ${invoice}, at, 'sent', 1, at + interval '0.3 seconds'
        from generate_series(1, ${sentRows}) n, lateral (select now() - interval '7 days' + n * interval '45 minutes' as at) times;
        insert into ${tenant}.outbox (aggregate_id, event_type, payload, occurred_at, status, attempt_count, last_error)
        select ${invoice}, now() - interval '3 hours' + (n + random()) * interval '5 seconds', 'dead', ${relayDefaults.maxAttempts},
          'Error: getaddrinfo EAI_AGAIN billing-' || 1 + n % 3 || '.internal'
        from generate_series(${sentRows} + 1, ${sentRows + (deadRows[tenant] ?? 0)}) n;
        analyze ${tenant}.outbox`);
  });
}

/** One tenant issues an invoice, and one relay goes through them all. Nobody consumes these events. */
export async function serveTenants(sql: Sql): Promise<void> {
  const orderId = String(randomInt(10_000, 1_000_000));
  await sql`
    insert into ${sql(tenants[randomInt(tenants.length)] as string)}.outbox (aggregate_id, event_type, payload)
    values (${orderId}, 'InvoiceIssued', ${sql.json({ orderId, amountCents: randomInt(500, 9500) })})`;
  for (const service of tenants)
    await relayBatch({ ...relayDefaults, sql, service, publish: () => Promise.resolve() });
}
