/** Each service owns a schema, with its business table and its outbox. */
export const services = ['orders', 'payments', 'shipping'] as const;
export type Service = (typeof services)[number];

export const outboxOf = (service: string): string => `
  create table ${service}.outbox (
    id              bigint generated always as identity primary key,
    message_id      uuid not null default gen_random_uuid(),
    aggregate_id    text not null,
    event_type      text not null,
    payload         jsonb not null,
    headers         jsonb not null default '{}',
    occurred_at     timestamptz not null default now(),
    status          text not null default 'pending'
                    check (status in ('pending', 'processing', 'sent', 'dead', 'discarded')),
    attempt_count   int not null default 0,
    next_attempt_at timestamptz not null default now(),
    lease_id        uuid,
    lease_until     timestamptz,
    last_error      text,
    published_at    timestamptz
  );
  -- Partial indexes: the relay's work depends on what is undelivered, not on how much has been sent.
  create index on ${service}.outbox (occurred_at, id) where status = 'pending';
  create index on ${service}.outbox (next_attempt_at) where status = 'pending';
  create index on ${service}.outbox (occurred_at, id) where status = 'processing';
  create index on ${service}.outbox (occurred_at, id) where status = 'dead';
  create index on ${service}.outbox (occurred_at, id) where status = 'discarded';
  create index on ${service}.outbox (published_at, id) where status = 'sent';
  create index on ${service}.outbox (aggregate_id, id);
  create unique index on ${service}.outbox (message_id);`;

export const schema = `
  create schema orders;
  create table orders.orders (
    id           bigint generated always as identity primary key,
    email        text not null,
    amount_cents int not null,
    currency     text not null,
    status       text not null default 'placed' check (status in ('placed', 'paid')),
    placed_at    timestamptz not null default now()
  );

  create schema payments;
  create table payments.payments (
    order_id bigint primary key,
    status   text not null default 'authorized' check (status in ('authorized', 'captured'))
  );

  create schema shipping;
  create table shipping.shipments (
    order_id bigint primary key,
    status   text not null default 'created' check (status in ('created', 'dispatched'))
  );

  ${services.map(outboxOf).join('\n')}

  -- The consumer follows each order through the events of all three services.
  create schema fulfilment;
  create table fulfilment.inbox (
    message_id  uuid primary key,
    consumed_at timestamptz not null default now()
  );
  create type fulfilment.step as enum ('placed', 'paid', 'shipped');
  create table fulfilment.sagas (
    order_id       bigint primary key,
    step           fulfilment.step not null,
    step_since     timestamptz not null default now(),
    events_applied int not null default 1
  );`;
