import type { Sql, TransactionSql } from 'postgres';
import { relayDefaults } from '@/demo/relay';
import { schema, type Service, services } from '@/demo/schema';
import { currencies, currencyProblem, refusalOf, retiredCurrency } from './faults';
import { customerToErase, incidents, shippingStoppedMinutesAgo } from './incidents';
import { eventTypes, ordersPerMinute } from './traffic';

/** When each of a service's two events is written, in seconds after the order. */
const writtenAfter: Record<Service, [number, number]> = {
  orders: [0, 3],
  payments: [1, 2],
  shipping: [4, 5],
};

/** A week of orders: a daily cycle, a burst for each incident, and a final rise to the live simulation's rate. */
async function seedOrders(sql: TransactionSql): Promise<void> {
  await sql`create temporary table history (id bigint, placed_at timestamptz, error text) on commit drop`;
  await sql`
    with arrivals as (
      select now() - (ago + random()) * interval '1 minute' - interval '6 seconds' as placed_at, null as error
      from generate_series(0, 7 * 24 * 60 - 1) ago,
        generate_series(1, floor(
          0.4 + 0.25 * cos(2 * pi() * ago / (24 * 60))
          + ${ordersPerMinute}::int * exp(-power(least(ago / 75.0::float8, 9), 2)) + (hashint4(ago) & 255) / 256.0)::int)
      union all
      select now() - "hoursAgo" * interval '1 hour' + random() * minutes * interval '1 minute', error
      from jsonb_to_recordset(${JSON.stringify(incidents)}::text::jsonb)
          as incident("hoursAgo" int, minutes int, orders int, error text),
        generate_series(1, orders))
    insert into history select row_number() over (order by placed_at), placed_at, error from arrivals`;
  await sql`
    insert into orders.orders (email, amount_cents, currency, status, placed_at)
    select case when id % 500 = 1 then ${customerToErase} else 'customer' || 1 + floor(random() * 4000) || '@example.com' end,
      500 + random() * 24500,
      case when error is null and id % 70 = 0 and placed_at < now() - interval '3 hours' then ${retiredCurrency}
           else (${currencies}::text[])[1 + id % ${currencies.length}] end,
      'paid', placed_at
    from history order by id`;
  await sql`insert into payments.payments select id, 'captured' from history`;
  await sql`insert into shipping.shipments select id, 'dispatched' from history`;
}

async function seedOutbox(sql: TransactionSql, service: Service): Promise<void> {
  await sql`
    insert into ${sql(service)}.outbox (message_id, aggregate_id, event_type, payload, headers, occurred_at,
      status, attempt_count, next_attempt_at, last_error, published_at)
    select message_id, id, type,
      jsonb_build_object('orderId', id::text)
        || case when type in ('OrderPlaced', 'ShipmentCreated', 'ShipmentDispatched')
             then jsonb_build_object('email', email) else '{}' end
        || case when type not like 'Shipment%'
             then jsonb_build_object('amountCents', amount_cents, 'currency', currency) else '{}' end,
      jsonb_build_object('content-type', 'application/json', 'correlation-id', gen_random_uuid()),
      occurred_at, status, attempts,
      occurred_at + case when attempts > 1 then interval '25 seconds' else '0' end,
      case when status = 'dead' then coalesce(
        format(error, 11 + id % 40, message_id, to_char(occurred_at at time zone 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS"Z"')),
        ${refusalOf(currencyProblem)}) end,
      case when status = 'sent' then occurred_at + (0.02 + random() * 0.5) * interval '1 second' end
    from (
      select orders.id, email, amount_cents, currency, error, type, gen_random_uuid() as message_id,
        orders.placed_at + seconds * interval '1 second' as occurred_at
      from orders.orders join history using (id),
        unnest(${eventTypes[service]}::text[], ${writtenAfter[service]}::int[]) as kind(type, seconds)) event,
      lateral (select case
        when type = 'PaymentCaptured' and (error is not null or currency = ${retiredCurrency}) then 'dead'
        when type like 'Shipment%' and occurred_at > now() - ${shippingStoppedMinutesAgo} * interval '1 minute'
          then 'pending'
        else 'sent' end as status) fate,
      lateral (select case
        when status = 'pending' then 0
        when status = 'dead' and error is not null then ${relayDefaults.maxAttempts}::int
        else 1 end as attempts) tries
    order by occurred_at`;
}

/** The consumer has applied exactly what was sent. */
async function seedConsumer(sql: TransactionSql): Promise<void> {
  await sql`
    with sent as (
      select message_id, aggregate_id, event_type, published_at + interval '15 milliseconds' as consumed_at
      from (table orders.outbox union all table payments.outbox union all table shipping.outbox) events
      where status = 'sent'),
    inbox as (insert into fulfilment.inbox select message_id, consumed_at from sent)
    insert into fulfilment.sagas (order_id, step, step_since, events_applied)
    select aggregate_id::bigint,
      case when bool_or(event_type = 'ShipmentDispatched') then 'shipped' else 'paid' end::fulfilment.step,
      max(consumed_at) filter (where event_type in ('OrderPaid', 'ShipmentDispatched')), count(*)
    from sent group by aggregate_id`;
}

/** Makes the tables and a week of history in one transaction, unless an earlier start has. */
export function seed(pool: Sql): Promise<void> {
  return pool.begin(async (sql) => {
    const [made] = await sql`select from pg_namespace where nspname = 'fulfilment'`;
    if (made) return;
    await sql.unsafe(schema);
    await seedOrders(sql);
    for (const service of services) await seedOutbox(sql, service);
    await seedConsumer(sql);
    for (const service of services) await sql`analyze ${sql(service)}.outbox`;
  });
}
