-- River 0.43.0: riverpgxv5/migration/main, versions 2 to 7. The unique index leaves out its test of unique_states.
create type river_job_state as enum
  ('available', 'cancelled', 'completed', 'discarded', 'pending', 'retryable', 'running', 'scheduled');
create table river_job (
  id bigserial primary key, state river_job_state not null default 'available', attempt smallint not null default 0,
  max_attempts smallint not null default 25 check (max_attempts > 0), attempted_at timestamptz,
  created_at timestamptz not null default now(), finalized_at timestamptz, scheduled_at timestamptz not null default now(),
  priority smallint not null default 1, args jsonb not null, attempted_by text[], errors jsonb[], kind text not null,
  metadata jsonb not null default '{}', queue text not null default 'default', tags varchar(255)[] not null default '{}',
  unique_key bytea, unique_states bit(8),
  check ((finalized_at is not null) = (state in ('cancelled', 'completed', 'discarded'))));
create index on river_job (state, finalized_at) where finalized_at is not null;
create index on river_job (state, queue, priority, scheduled_at, id);
create unique index on river_job (unique_key) where state not in ('cancelled', 'discarded');
create table river_queue (
  name text primary key, created_at timestamptz not null default now(), metadata jsonb not null default '{}',
  paused_at timestamptz, updated_at timestamptz not null default now());
create table river_notification (
  id bigserial primary key, created_at timestamptz not null default now(), payload text not null, topic text not null);

insert into river_job (state, kind, args, errors, attempt, created_at, scheduled_at, attempted_at, finalized_at)
select state::river_job_state, 'OrderPaid', '{"order": 7}',
       case when state in ('retryable', 'discarded')
         then array['{"attempt": 1, "error": "timeout"}', '{"attempt": 2, "error": "broker is down", "trace": ""}']::jsonb[] end,
       attempt, now() - age, now() + due, case when attempt > 0 then now() end,
       case when state in ('cancelled', 'completed', 'discarded') then now() end
from (values ('available', 0, interval '2 hours', interval '-2 hours', 2), ('pending', 0, '1 hour', '-1 hour', 1),
             ('retryable', 2, '1 hour', '1 hour', 2), ('scheduled', 0, '3 hours', '1 hour', 1), ('running', 1, '1 minute', '0', 1),
             ('discarded', 25, '1 hour', '-1 hour', 4), ('completed', 1, '5 hours', '-5 hours', 2),
             ('cancelled', 0, '5 hours', '-5 hours', 1)) rows (state, attempt, age, due, count),
     generate_series(1, count);
