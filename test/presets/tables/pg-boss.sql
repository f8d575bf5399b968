-- pg-boss 10.4.2: src/plans.js, with the queues "it's mail" and its dead-letter queue. pg-boss gives each queue a partition.
create schema pgboss;
create type pgboss.job_state as enum ('created', 'retry', 'active', 'completed', 'cancelled', 'failed');
create table pgboss.queue (
  name text primary key, policy text, retry_limit int, retry_delay int, retry_backoff boolean, expire_seconds int,
  retention_minutes int, dead_letter text references pgboss.queue, partition_name text,
  created_on timestamptz not null default now(), updated_on timestamptz not null default now());
create table pgboss.job (
  id uuid not null default gen_random_uuid(), name text not null references pgboss.queue, priority int not null default 0, data jsonb,
  state pgboss.job_state not null default 'created', retry_limit int not null default 2, retry_count int not null default 0,
  retry_delay int not null default 0, retry_backoff boolean not null default false, start_after timestamptz not null default now(),
  started_on timestamptz, singleton_key text, singleton_on timestamp, expire_in interval not null default '15 minutes',
  created_on timestamptz not null default now(), completed_on timestamptz,
  keep_until timestamptz not null default now() + interval '14 days', output jsonb, dead_letter text references pgboss.queue, policy text,
  primary key (name, id)) partition by list (name);
create index on pgboss.job (name, start_after) include (priority, created_on, id) where state < 'active';
create table pgboss.j1 partition of pgboss.job for values in ('it''s mail');
create table pgboss.j2 partition of pgboss.job default;
create unique index on pgboss.j1 (name, coalesce(singleton_key, '')) where state = 'created' and policy = 'short';
create unique index on pgboss.j1 (name, coalesce(singleton_key, '')) where state = 'active' and policy = 'singleton';
create unique index on pgboss.j1 (name, state, coalesce(singleton_key, '')) where state <= 'active' and policy = 'stately';
create unique index on pgboss.j1 (name, singleton_on, coalesce(singleton_key, '')) where state <> 'cancelled' and singleton_on is not null;
create table pgboss.archive (like pgboss.job, archived_on timestamptz not null default now(), primary key (name, id));

insert into pgboss.queue (name, dead_letter) values ('__pgboss__send-it', null), ('dead mail', null), ('it''s mail', 'dead mail');
insert into pgboss.job (name) values ('__pgboss__send-it'), ('dead mail');
insert into pgboss.job (name, data, state, retry_count, created_on, start_after, started_on, completed_on, keep_until, output)
select 'it''s mail', '{"order": 7}', state::pgboss.job_state, retries, now() - age, now() + due, case when state <> 'created' then now() end,
       case when state::pgboss.job_state > 'active' then now() end, now() + case when state = 'failed' then -age else '1 day' end,
       case when state in ('retry', 'failed') then '{"message": "broker is down"}'::jsonb end
from (values ('created', 0, interval '2 hours', interval '-2 hours', 3), ('retry', 0, '1 hour', '1 hour', 2), ('created', 0, '3 hours', '1 hour', 1),
             ('active', 0, '1 minute', '-1 minute', 1), ('failed', 2, '1 hour', '-1 hour', 4), ('completed', 0, '5 hours', '-5 hours', 2),
             ('cancelled', 0, '5 hours', '-5 hours', 1)) rows (state, retries, age, due, count),
     generate_series(1, count);
