-- Solid Queue 1.5.0: queue_schema.rb, in PostgreSQL's types: the jobs, and the tables of their states.
create table solid_queue_jobs (
  id bigserial primary key, queue_name varchar not null, class_name varchar not null, arguments text,
  priority int not null default 0, active_job_id varchar, scheduled_at timestamp(6), finished_at timestamp(6),
  concurrency_key varchar, created_at timestamp(6) not null, updated_at timestamp(6) not null);
create index on solid_queue_jobs (finished_at);
create table solid_queue_ready_executions (
  id bigserial primary key, job_id bigint not null unique references solid_queue_jobs on delete cascade,
  queue_name varchar not null, priority int not null default 0, created_at timestamp(6) not null);
create table solid_queue_scheduled_executions (
  id bigserial primary key, job_id bigint not null unique references solid_queue_jobs on delete cascade,
  queue_name varchar not null, priority int not null default 0, scheduled_at timestamp(6) not null, created_at timestamp(6) not null);
create table solid_queue_claimed_executions (
  id bigserial primary key, job_id bigint not null unique references solid_queue_jobs on delete cascade,
  process_id bigint, created_at timestamp(6) not null);
create table solid_queue_failed_executions (
  id bigserial primary key, job_id bigint not null unique references solid_queue_jobs on delete cascade,
  error text, created_at timestamp(6) not null);

-- Each job's queue is named after its state, to fill the other tables by.
insert into solid_queue_jobs (queue_name, class_name, arguments, active_job_id, scheduled_at, finished_at, created_at, updated_at)
select state, 'OrderPaid', '{"arguments":[{"order": 7}],"executions":' || executions || ',"exception_executions":{}}',
       gen_random_uuid(), utc + due, case when state = 'finished' then utc end, utc - age, utc
from (values ('ready', 0, interval '2 hours', interval '-2 hours', 3), ('scheduled', 2, '1 hour', '1 hour', 2),
             ('scheduled', 0, '3 hours', '1 hour', 1), ('claimed', 0, '1 minute', '0', 1), ('failed', 4, '1 hour', '0', 4),
             ('finished', 0, '5 hours', '0', 2)) rows (state, executions, age, due, count),
     generate_series(1, count), timezone('UTC', now()) utc;
insert into solid_queue_ready_executions (job_id, queue_name, created_at)
select id, queue_name, created_at from solid_queue_jobs where queue_name = 'ready';
insert into solid_queue_scheduled_executions (job_id, queue_name, scheduled_at, created_at)
select id, queue_name, scheduled_at, created_at from solid_queue_jobs where queue_name = 'scheduled';
insert into solid_queue_claimed_executions (job_id, created_at) select id, created_at from solid_queue_jobs where queue_name = 'claimed';
insert into solid_queue_failed_executions (job_id, error, created_at)
select id, '{"exception_class":"RuntimeError","message":"broker is down","backtrace":["\u0000"]}', created_at
from solid_queue_jobs where queue_name = 'failed';
