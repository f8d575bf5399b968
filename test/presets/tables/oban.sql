-- Oban 2.23.0: lib/oban/migrations/postgres, versions 1 to 14.
create type oban_job_state as enum
  ('available', 'suspended', 'scheduled', 'executing', 'retryable', 'completed', 'discarded', 'cancelled');
create table oban_jobs (
  id bigserial primary key, state oban_job_state not null default 'available', queue text not null default 'default',
  worker text not null, args jsonb not null default '{}', errors jsonb[] not null default '{}',
  attempt int not null default 0, max_attempts int not null default 20 check (max_attempts > 0),
  inserted_at timestamp not null default timezone('UTC', now()), scheduled_at timestamp not null default timezone('UTC', now()),
  attempted_at timestamp, completed_at timestamp, attempted_by text[], discarded_at timestamp,
  priority int not null default 0, tags text[] default '{}', meta jsonb default '{}', cancelled_at timestamp,
  check (attempt between 0 and max_attempts));
create index on oban_jobs (state, queue, priority, scheduled_at, id);
create index on oban_jobs (state, cancelled_at);
create index on oban_jobs (state, discarded_at);
create unlogged table oban_peers (
  name text primary key, node text not null, started_at timestamp not null, expires_at timestamp not null);

insert into oban_jobs (state, worker, args, errors, attempt, inserted_at, scheduled_at, attempted_at, completed_at, discarded_at, cancelled_at)
select state::oban_job_state, 'Shop.OrderPaid', '{"order": 7}',
       case when state in ('retryable', 'discarded') then array[
         '{"attempt": 1, "error": "timeout"}',
         '{"attempt": 2, "error": "** (RuntimeError) broker is down\n    (shop 1.0.0) lib/order_paid.ex:9: Shop.OrderPaid.perform/1"}']::jsonb[]
       else '{}' end,
       attempt, utc - age, utc + due, case when attempt > 0 then utc end,
       case when state = 'completed' then utc end, case when state = 'discarded' then utc end, case when state = 'cancelled' then utc end
from (values ('available', 0, interval '2 hours', interval '-2 hours', 2), ('suspended', 0, '1 hour', '-1 hour', 1),
             ('retryable', 2, '1 hour', '1 hour', 2), ('scheduled', 0, '3 hours', '1 hour', 1), ('executing', 20, '1 minute', '0', 1),
             ('discarded', 20, '1 hour', '-1 hour', 4), ('completed', 1, '5 hours', '-5 hours', 2),
             ('cancelled', 0, '5 hours', '-5 hours', 1)) rows (state, attempt, age, due, count),
     generate_series(1, count), timezone('UTC', now()) utc;
