# One entry for each shape of each library's tables.
#   tables, alter   tables/NAME.sql (default: the preset's name), and SQL to run after it
#   source          what recognition must find; `with` adds parameters that the catalog cannot tell
#   finds           all that recognition must find, where the database has more than this source
#   sideTables      how many of the database's other tables must be known as no outbox
#   rows            by state; retrying and scheduled rows are among the pending ones
#   shows           the first row of `state`
#   due             counts what the library's own relay would now take, restated from its source
#   pick            by state, which row to replay where any would not do
#   logsInserts     the table `wal` stands in for a relay that reads the log
#   notifies        what a listening relay hears of a replay
#   replay, discard, purge   the states that allow it; every other must be refused with a reason

- source: { preset: debezium, table: public.outbox }
  logsInserts: true
  rows: {}
  oldest: null
  shows: { type: OrderPaid }
  due: select count(*) from wal
  replay: [sent]

- name: debezium with a time column
  alter: alter table outbox add "timestamp" timestamp not null default now()
  source: { preset: debezium, table: public.outbox, with: { timestamp: timestamp } }
  logsInserts: true
  rows: {}
  oldest: null
  shows: { type: OrderPaid }
  due: select count(*) from wal
  replay: [sent]

- source: { preset: spring-modulith, table: public.event_publication }
  rows: { pending: 5, retrying: 2, inFlight: 1, dead: 4, sent: 2 }
  shows: { state: dead, type: OrderPaid }
  due: select count(*) from event_publication where status = 'FAILED' and completion_attempts >= 1
  replay: [dead, inFlight, retrying]
  pick: { dead: status is null }
  discard: [dead, pending, retrying, inFlight]
  purge: [sent, dead]

- name: spring-modulith, schema 1, archiving
  alter: >-
    alter table event_publication drop status, drop completion_attempts, drop last_resubmission_date;
    create table event_publication_archive (like event_publication including all);
    with done as (delete from event_publication where completion_date is not null returning *)
    insert into event_publication_archive select * from done
  source:
    { preset: spring-modulith, table: public.event_publication, with: { version: '1', completion: archive } }
  sideTables: 1
  rows: { pending: 10, sent: 2 }
  shows: { state: sent, type: OrderPaid }
  discard: [pending]
  purge: [sent]

- source: { preset: masstransit, table: public."OutboxMessage" }
  sideTables: 2
  rows: { pending: 3 }
  shows: { state: pending, type: OrderPaid }
  discard: [pending]

- name: masstransit in snake_case
  snakeCase: true
  source: { preset: masstransit, table: public.outbox_message, with: { naming: snake_case } }
  sideTables: 2
  rows: { pending: 3 }
  shows: { state: pending, type: OrderPaid }
  discard: [pending]

- name: masstransit with tables named by the application
  alter: >-
    alter table "OutboxMessage" rename to "Messages"; alter table "OutboxState" rename to "Batches";
    alter table "InboxState" rename to "InboxStates"
  source: { preset: masstransit, table: public."Messages", with: { stateTable: Batches } }
  sideTables: 2
  rows: { pending: 3 }
  shows: { state: pending, type: OrderPaid }
  discard: [pending]

- source: { preset: cap, table: cap.published }
  sideTables: 1
  rows: { pending: 6, retrying: 2, scheduled: 1, inFlight: 1, dead: 4, sent: 2 }
  shows: { state: dead, type: OrderPaid, error: 'BrokerException-->broker "eu" is down' }
  due: >-
    select count(*) from cap.published where "Retries" < 50 and "Version" = 'v1'
    and "Added" < now() at time zone 'UTC' - interval '4 minutes' and "StatusName" in ('Failed', 'Scheduled')
  replay: [dead, sent]
  discard: [dead, pending, retrying]
  purge: [sent, dead]

- source: &outgoing { preset: wolverine, table: wolverine.wolverine_outgoing_envelopes }
  finds: &boxes
    - &incoming { preset: wolverine, table: wolverine.wolverine_incoming_envelopes, with: { box: incoming } }
    - *outgoing
  sideTables: 1
  rows: { pending: 5, retrying: 2, inFlight: 1, dead: 4 }
  oldest: null
  shows:
    &deadLetter {
      state: dead,
      type: OrderPaid,
      error: 'System.TimeoutException: broker is down',
      payload: \x00ff7b7d,
    }
  due: &wolverineDue >-
    select (select count(*) from wolverine.wolverine_outgoing_envelopes where owner_id = 0)
    + (select count(*) from wolverine.wolverine_incoming_envelopes
       where status = 'Incoming' and owner_id = 0 and received_at = 'local://orders' or status = 'Scheduled' and execution_time <= now())
  replay: [dead, inFlight]
  discard: [dead, pending, retrying, inFlight]
  purge: [dead]

- name: wolverine's inbox
  source: *incoming
  finds: *boxes
  sideTables: 1
  rows: { pending: 6, retrying: 2, scheduled: 1, inFlight: 1, sent: 2 }
  oldest: null
  shows: { state: pending, type: OrderPaid, payload: \x00ff7b7d }
  due: *wolverineDue
  replay: [inFlight, retrying]
  discard: [pending, retrying, inFlight]

- name: wolverine 6.54 with OutboxStaleTime
  alter: >-
    alter table wolverine.wolverine_outgoing_envelopes add "timestamp" timestamptz default now() - interval '2 hours';
    alter table wolverine.wolverine_dead_letters add failure_group varchar(100), add failure_title varchar(500), add failed_at timestamptz,
    add first_failed_at timestamptz, add replay_count int, add last_replayed_at timestamptz, add archived_at timestamptz;
    update wolverine.wolverine_dead_letters set archived_at = now() where replayable is null;
    create table wolverine.wolverine_dead_letter_history (
    id uuid primary key, replay_count int, last_replayed_at timestamptz, first_failed_at timestamptz)
  source: &outgoing654
    preset: wolverine
    table: wolverine.wolverine_outgoing_envelopes
    with: { timestamp: 'true', archivedAt: 'true' }
  finds: [*incoming, *outgoing654]
  sideTables: 1
  rows: { pending: 5, retrying: 2, inFlight: 1, dead: 3, discarded: 1 }
  shows: *deadLetter
  due: *wolverineDue
  replay: [dead, inFlight]
  discard: [dead, pending, retrying, inFlight]
  purge: [discarded, dead]

- source: { preset: brighter, table: public.outbox }
  rows: { pending: 3, sent: 2 }
  shows: { state: sent, type: OrderPaid }
  due: select count(*) from outbox where dispatched is null and "timestamp" < now() - interval '5 seconds'
  replay: [sent]
  discard: [pending]
  purge: [sent]

- source: { preset: gruelbox, table: public.txno_outbox }
  rows: { pending: 7, retrying: 2, scheduled: 1, dead: 4, sent: 2 }
  oldest: null
  shows: { state: dead, type: Orders.paid }
  due: >-
    select count(*) from txno_outbox
    where nextattempttime < now() at time zone 'UTC' and blocked = false and processed = false and topic = '*'
  replay: [dead, retrying]
  discard: [dead, pending, retrying]
  purge: [sent, dead]

- source: { preset: namastack, table: public.outbox_record }
  sideTables: 2
  rows: { pending: 5, retrying: 2, scheduled: 0, dead: 4, sent: 2 }
  shows: { state: dead, type: OrderPaid, error: broker is down }
  due: select count(*) from outbox_record where status = 'NEW' and next_retry_at <= now() and completed_at is null
  replay: [dead, sent, retrying]
  discard: [dead, pending, retrying]
  purge: [sent, dead]

- source: { preset: pg-transactional-outbox, table: public.outbox }
  sideTables: 1
  rows: { pending: 5, retrying: 2, inFlight: 1, dead: 4, sent: 2 }
  shows: { state: dead, type: OrderPaid }
  due: >-
    select count(*) from outbox
    where processed_at is null and abandoned_at is null and locked_until < now() and started_attempts < 3
  replay: [dead, sent]
  discard: [dead, pending, retrying, inFlight]
  purge: [sent, dead]

- source: { preset: watermill, table: public."watermill_shop.orders", with: { topic: shop.orders } }
  sideTables: 1
  rows: { pending: 3, sent: 2 }
  shows: { state: sent }
  due: &watermillDue >-
    select count(*) from "watermill_shop.orders", "watermill_offsets_shop.orders" where consumer_group = 'mailer'
    and (transaction_id = last_processed_transaction_id and "offset" > offset_acked or transaction_id > last_processed_transaction_id)
  replay: [sent]
  discard: [pending]
  purge: [sent]

- name: watermill for one consumer group
  source: { preset: watermill, table: public."watermill_shop.orders", with: { topic: shop.orders } }
  with: { consumerGroup: mailer }
  sideTables: 1
  rows: { pending: 2, sent: 3 }
  shows: { state: pending }
  due: *watermillDue
  replay: [sent]
  discard: [pending]

- name: watermill's queue
  tables: watermill-queue
  source: { preset: watermill, table: public.watermill_orders, with: { adapter: queue, topic: orders } }
  rows: { pending: 5, scheduled: 1, sent: 2 }
  shows: { state: sent }
  due: select count(*) from watermill_orders where acked = false
  replay: [sent]
  discard: [pending]
  purge: [sent]

- source: { preset: eventuate, table: eventuate.message }
  with: { mode: polling }
  sideTables: 1
  rows: { pending: 3, sent: 2 }
  shows: { state: sent, type: OrderPaid }
  due: select count(*) from eventuate.message where published = 0
  replay: [sent]
  discard: [pending]
  purge: [sent]

- name: eventuate reading the WAL
  source: { preset: eventuate, table: eventuate.message }
  with: { mode: wal }
  logsInserts: true
  sideTables: 1
  rows: {}
  oldest: null
  shows: { type: OrderPaid }
  due: select count(*) from wal
  replay: [sent]

- source: { preset: symfony-messenger, table: public.messenger_messages, with: { queue: async } }
  rows: { pending: 4, scheduled: 1, inFlight: 1, dead: 4 }
  shows: { state: dead, type: App\OrderPaid, error: broker is down, payload: 's:5:\"order\";i:7;' }
  due: >-
    select count(*) from messenger_messages, timezone('UTC', now()) utc where queue_name = 'async'
    and (delivered_at is null or delivered_at < utc - interval '1 hour') and available_at <= utc
  notifies: async
  replay: [dead, inFlight]
  discard: [dead, pending, inFlight]
  purge: [dead]

- name: symfony-messenger with two failure transports
  alter: >-
    update messenger_messages set queue_name = 'failed_mail' where id in (6, 7);
    update messenger_messages set body = replace(body, 'ErrorDetailsStamp', 'RedeliveryStamp') where id = 4
  source:
    {
      preset: symfony-messenger,
      table: public.messenger_messages,
      with: { queue: async, failedQueue: [failed, failed_mail] },
    }
  rows: { pending: 4, scheduled: 0, inFlight: 1, dead: 4 }
  oldest: 10800
  shows: { state: dead, error: broker is down, payload: 's:5:\"order\";i:7;' }
  due: select count(*) from messenger_messages where queue_name = 'async' and delivered_at is null
  notifies: async
  replay: [dead, inFlight]
  discard: [dead, pending, inFlight]
  purge: [dead]

- source: { preset: sbmt-outbox, table: public.order_outbox_items }
  sideTables: 1
  rows: { pending: 5, retrying: 2, dead: 4, sent: 2, discarded: 1 }
  shows: { state: dead, error: broker is down, payload: \x00ff7b7d }
  due: select count(*) from order_outbox_items where status = 0
  replay: [dead, sent]
  discard: [dead, pending, retrying]
  purge: [sent, discarded, dead]

- source: { preset: django-outbox-pattern, table: public.published }
  sideTables: 1
  rows: { pending: 3, retrying: 0, dead: 4, sent: 2 }
  shows: { state: sent, type: OrderPaid }
  due: select count(*) from published where status = 1 and expires_at >= now() and added > now() - interval '30 days'
  replay: [dead, sent]
  discard: [dead, pending, retrying]
  purge: [sent, dead]

- source: { preset: nestjs-outbox, table: public.outbox_messages }
  sideTables: 2
  rows: { pending: 5, retrying: 2, scheduled: 0, inFlight: 1, dead: 4 }
  shows: { state: dead, type: OrderPaid, error: broker is down }
  due: select count(*) from outbox_messages where available_at <= now() and (lease_until is null or lease_until <= now())
  replay: [dead, inFlight, retrying]
  discard: [dead, pending, retrying, inFlight]
  purge: [dead]

- name: nestjs-outbox by fullstackhouse
  tables: nestjs-outbox-fullstackhouse
  source: { preset: nestjs-outbox, table: public.outbox_transport_event, with: { package: fullstackhouse } }
  rows: { pending: 5, retrying: 2, scheduled: 0, dead: 4 }
  shows: { state: dead, type: OrderPaid }
  due: >-
    select count(*) from outbox_transport_event
    where status = 'pending' and attempt_at <= extract(epoch from now()) * 1000 and retry_count < 10
  replay: [dead, retrying]
  discard: [dead, pending, retrying]
  purge: [dead]

- source: { preset: nservicebus, table: public."Sales_OutboxData" }
  rows: { pending: 3, sent: 2 }
  oldest: null
  shows: { state: pending }

- source: { preset: pg-boss, table: pgboss.job, with: { version: '10', queue: it's mail } }
  sideTables: 3
  rows: &bossRows { pending: 6, retrying: 2, scheduled: 1, inFlight: 1, dead: 4, sent: 2, discarded: 1 }
  shows: &bossShows { state: dead, type: it's mail, error: broker is down }
  due: &bossDue >-
    select count(*) from pgboss.job
    where name = 'it''s mail' and state < 'active' and start_after < now() and keep_until > now() and completed_on is null
  replay: [dead, sent, retrying]
  discard: [dead, pending, retrying, inFlight]
  purge: [sent, discarded, dead]

# The columns that pg-boss 12.27.0's src/plans.ts has in place of version 10's.
- name: pg-boss 12, all queues
  alter: >-
    drop table pgboss.archive;
    alter table pgboss.job drop expire_in, add expire_seconds int not null default 900, add deletion_seconds int not null default 604800,
    add retry_delay_max int, add group_id text, add group_tier text, add heartbeat_on timestamptz, add heartbeat_seconds int,
    add blocked boolean not null default false, add blocking boolean not null default false, add pending_dependencies int not null default 0,
    add source_name text, add source_id uuid, add source_created_on timestamptz, add source_retry_count int;
    insert into pgboss.queue (name) select 'queue ' || n from generate_series(1, 12) n
  source: { preset: pg-boss, table: pgboss.job, with: { version: '12' } }
  sideTables: 2
  rows: *bossRows
  shows: *bossShows
  due: *bossDue
  replay: [dead, sent, retrying]
  discard: [dead, pending, retrying, inFlight]
  purge: [sent, discarded, dead]

- source: { preset: graphile-worker, table: graphile_worker._private_jobs }
  with: { task: OrderPaid }
  sideTables: 1
  rows: { pending: 5, retrying: 2, scheduled: 0, inFlight: 1, dead: 4 }
  shows: { state: dead, type: OrderPaid, error: broker is down }
  due: select count(*) from graphile_worker._private_jobs where is_available and run_at <= now()
  notifies: '{"count":1}'
  replay: [dead, retrying]
  discard: [dead, pending, retrying]
  purge: [dead]

- source: { preset: oban, table: public.oban_jobs, with: { suspended: 'true' } }
  rows: *bossRows
  shows: { state: dead, type: Shop.OrderPaid, error: '** (RuntimeError) broker is down' }
  due: select count(*) from oban_jobs where state = 'available' and attempt < max_attempts
  replay: [dead, sent, inFlight, retrying]
  discard: [dead, pending, retrying, inFlight]
  purge: [sent, discarded, dead]

- source: { preset: river, table: public.river_job }
  rows: *bossRows
  shows: { state: dead, type: OrderPaid, error: broker is down }
  due: select count(*) from river_job where state = 'available' and scheduled_at <= now() and attempt < max_attempts
  replay: [dead, sent, retrying]
  discard: [dead, pending, retrying, inFlight]
  purge: [sent, discarded, dead]

- source: { preset: pgmq, table: pgmq.q_orders, with: { queue: orders } }
  sideTables: 1
  rows: { pending: 6, retrying: 2, scheduled: 1, inFlight: 1, sent: 2 }
  shows: { state: sent }
  due: select count(*) from pgmq.q_orders where vt <= clock_timestamp()
  replay: [sent, inFlight]
  discard: [pending, retrying, inFlight]
  purge: [sent]

- source: { preset: db-scheduler, table: public.scheduled_tasks }
  rows: { pending: 6, retrying: 2, scheduled: 1, inFlight: 1 }
  oldest: null
  shows: { state: retrying, type: OrderPaid, payload: \x00ff7b7d }
  due: select count(*) from scheduled_tasks where picked = false and execution_time <= now()
  replay: [retrying]
  discard: [pending, retrying, inFlight]

- source: { preset: laravel, table: public.jobs }
  sideTables: 1
  rows: { pending: 6, retrying: 2, scheduled: 1, inFlight: 1, dead: 4 }
  shows:
    {
      state: dead,
      type: App\Jobs\OrderPaid,
      error: 'RuntimeException: broker is down in /app/OrderPaid.php:9',
    }
  due: &laravelDue >-
    select count(*) from jobs, extract(epoch from now()) epoch
    where queue = 'default' and (reserved_at is null and available_at <= epoch or reserved_at <= epoch - 90)
  replay: [dead, inFlight, retrying]
  discard: [dead, pending, retrying, inFlight]
  purge: [dead]

- name: laravel without failed jobs
  alter: drop table failed_jobs
  source: { preset: laravel, table: public.jobs, with: { keepsFailed: 'false' } }
  rows: { pending: 6, retrying: 2, scheduled: 1, inFlight: 1 }
  shows: { state: pending, type: App\Jobs\OrderPaid }
  due: *laravelDue
  replay: [inFlight, retrying]
  discard: [pending, retrying, inFlight]

- source: { preset: good-job, table: public.good_jobs }
  sideTables: 1
  rows: &railsRows { pending: 6, retrying: 2, scheduled: 1, inFlight: 1, dead: 4, sent: 2 }
  shows: &railsShows { state: dead, type: OrderPaid, error: 'RuntimeError: broker is down' }

- source: { preset: solid-queue, table: public.solid_queue_jobs }
  sideTables: 4
  rows: *railsRows
  shows: *railsShows

- source: { preset: hangfire, table: hangfire.job }
  sideTables: 3
  rows: { pending: 7, retrying: 2, scheduled: 2, inFlight: 1, dead: 4, sent: 2, discarded: 1 }
  shows: { state: dead, type: Shop.Orders.Paid, error: 'System.TimeoutException: broker is down' }
