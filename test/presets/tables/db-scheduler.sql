-- db-scheduler 16.12.0: postgresql_tables.sql.
create table scheduled_tasks (
  task_name text not null, task_instance text not null, task_data bytea, execution_time timestamptz not null,
  picked boolean not null, picked_by text, last_success timestamptz, last_failure timestamptz, consecutive_failures int,
  last_heartbeat timestamptz, version bigint not null, priority smallint, primary key (task_name, task_instance));
create index on scheduled_tasks (execution_time);
create index on scheduled_tasks (last_heartbeat);
create index on scheduled_tasks (priority desc, execution_time);

insert into scheduled_tasks (task_name, task_instance, task_data, execution_time, picked, consecutive_failures, last_heartbeat, version)
select 'OrderPaid', gen_random_uuid(), '\x00ff7b7d', now() + due, picked, failures, case when picked then now() end, 1
from (values (interval '-2 hours', false, null, 3), ('1 hour', false, 2, 2), ('1 hour', false, 0, 1),
             ('-1 minute', true, null, 1)) rows (due, picked, failures, count),
     generate_series(1, count);
