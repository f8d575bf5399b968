-- Hangfire.PostgreSql 1.21.1: the tables that hold jobs, as Scripts/Install.v*.sql leave them.
create schema hangfire;
create table hangfire.job (
  id bigserial primary key, stateid bigint, statename text, invocationdata jsonb not null, arguments jsonb not null,
  createdat timestamptz not null, expireat timestamptz, updatecount int not null default 0);
create index on hangfire.job (statename);
create table hangfire.state (
  id bigserial primary key, jobid bigint not null references hangfire.job on update cascade on delete cascade,
  name text not null, reason text, createdat timestamptz not null, data jsonb, updatecount int not null default 0);
create index on hangfire.state (jobid);
create table hangfire.jobqueue (
  id bigserial primary key, jobid bigint not null, queue text not null, fetchedat timestamptz, updatecount int not null default 0);
create table hangfire.jobparameter (
  id bigserial primary key, jobid bigint not null references hangfire.job on update cascade on delete cascade,
  name text not null, value text, updatecount int not null default 0);
create index on hangfire.jobparameter (jobid, name);

-- updatecount carries each job's retries, to fill the other tables by.
insert into hangfire.job (statename, invocationdata, arguments, createdat, updatecount)
select state, '{"Type": "Shop.Orders, Shop", "Method": "Paid"}', '[{"order": 7}]', now() - age, retries
from (values ('Enqueued', 0, interval '2 hours', 3), ('Scheduled', 2, '1 hour', 2), ('Scheduled', 0, '3 hours', 2),
             ('Processing', 0, '1 minute', 1), ('Failed', 10, '1 hour', 4), ('Succeeded', 0, '5 hours', 2),
             ('Deleted', 0, '5 hours', 1)) rows (state, retries, age, count),
     generate_series(1, count);
insert into hangfire.jobparameter (jobid, name, value) select id, 'RetryCount', updatecount from hangfire.job where updatecount > 0;
-- Due times come in both of Hangfire's forms.
insert into hangfire.state (id, jobid, name, createdat, data)
select id, id, statename, now(), case statename
  when 'Failed' then '{"ExceptionType": "System.TimeoutException", "ExceptionMessage": "broker is down"}'
  when 'Scheduled' then jsonb_build_object('EnqueueAt', case when id % 2 = 0 then (extract(epoch from due) * 1000)::bigint::text
    else to_char(due at time zone 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.US"0Z"') end) end
from hangfire.job, (select now() + interval '1 hour' as due) later;
update hangfire.job set stateid = id;
