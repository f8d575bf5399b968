-- pg-transactional-outbox 0.5.7: setup/database-setup.js, with the polling listener's indexes.
create table outbox (
  id uuid primary key, aggregate_type text not null, aggregate_id text not null, message_type text not null, segment text,
  concurrency text not null default 'sequential' check (concurrency in ('sequential', 'parallel')),
  payload jsonb not null, metadata jsonb, locked_until timestamptz not null default to_timestamp(0),
  created_at timestamptz not null default clock_timestamp(), processed_at timestamptz, abandoned_at timestamptz,
  started_attempts smallint not null default 0, finished_attempts smallint not null default 0);
create index on outbox (segment);
create index on outbox (created_at);
create index on outbox (processed_at);
create index on outbox (abandoned_at);
create index on outbox (locked_until);
create table inbox (like outbox including all);

insert into outbox
select gen_random_uuid(), 'Order', gen_random_uuid(), 'OrderPaid', null, 'sequential', '{"order": 7}', null, now() + lock, now() - age,
       case when state = 'processed' then now() end, case when state = 'abandoned' then now() end, attempts, attempts
from (values ('open', 0, interval '2 hours', interval '-50 years', 3), ('open', 2, '1 hour', '-1 minute', 2), ('open', 0, '1 minute', '1 hour', 1),
             ('abandoned', 5, '1 hour', '1 hour', 4), ('processed', 1, '1 day', '-1 day', 2)) rows (state, attempts, age, lock, count),
     generate_series(1, count);
