-- GoodJob 4.19.2: create_good_jobs.rb.erb, in PostgreSQL's types, with the indexes that concern a job's state.
create table good_jobs (
  id uuid primary key default gen_random_uuid(), queue_name text, priority int, serialized_params jsonb,
  scheduled_at timestamp(6), performed_at timestamp(6), finished_at timestamp(6), error text,
  created_at timestamp(6) not null, updated_at timestamp(6) not null, active_job_id uuid, concurrency_key text, cron_key text,
  retried_good_job_id uuid, cron_at timestamp(6), batch_id uuid, batch_callback_id uuid, is_discrete boolean,
  executions_count int, job_class text, error_event smallint, labels text[], locked_by_id uuid, locked_at timestamp(6),
  lock_type smallint);
create index on good_jobs (scheduled_at) where finished_at is null;
create index on good_jobs (finished_at) where finished_at is not null;
create index on good_jobs (finished_at desc) where finished_at is not null and error is not null;
create table good_job_executions (
  id uuid primary key default gen_random_uuid(), created_at timestamp(6) not null, updated_at timestamp(6) not null,
  active_job_id uuid not null, job_class text, queue_name text, serialized_params jsonb, scheduled_at timestamp(6),
  finished_at timestamp(6), error text, error_event smallint, error_backtrace text[], process_id uuid, duration interval);

insert into good_jobs (queue_name, serialized_params, scheduled_at, performed_at, finished_at, error, created_at, updated_at, active_job_id, executions_count)
select 'default', '{"job_class": "OrderPaid", "arguments": [{"order": 7}]}', utc + due, case when started then utc end,
       case when finished then utc end, error, utc - age, utc, gen_random_uuid(), executions
from (values (interval '2 hours', interval '-2 hours', false, false, null, null, 3),
             ('1 hour', '1 hour', false, false, 'Timeout::Error: timeout', 2, 2), ('3 hours', '1 hour', false, false, null, null, 1),
             ('1 minute', '0', true, false, null, 1, 1), ('1 hour', '0', true, true, 'RuntimeError: broker is down', 5, 4),
             ('5 hours', '0', true, true, null, 1, 2)) rows (age, due, started, finished, error, executions, count),
     generate_series(1, count), timezone('UTC', now()) utc;
