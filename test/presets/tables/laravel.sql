-- Laravel 13.26.1: Queue/Console/stubs/jobs.stub and failed_jobs.stub, in PostgreSQL's types.
create table jobs (
  id bigserial primary key, queue varchar(255) not null, payload text not null, attempts smallint not null,
  reserved_at int, available_at int not null, created_at int not null);
create index on jobs (queue);
create table failed_jobs (
  id bigserial primary key, uuid varchar(255) not null unique, connection varchar(255) not null, queue varchar(255) not null,
  payload text not null, exception text not null, failed_at timestamp(0) not null default current_timestamp);

create function pg_temp.payload(id uuid) returns text language sql as $$
  select '{"uuid":"' || id || '","displayName":"App\\Jobs\\OrderPaid","maxTries":3,"retryUntil":null,"data":{"order": 7}}' $$;
insert into jobs (queue, payload, attempts, reserved_at, available_at, created_at)
select 'default', pg_temp.payload(gen_random_uuid()), attempts, epoch - reserved, epoch + due, epoch - age
from (values (0, null, -7200, 7200, 3), (2, null, 3600, 60, 2), (0, null, 3600, 10800, 1), (1, 5, -60, 60, 1))
       rows (attempts, reserved, due, age, count),
     generate_series(1, count), floor(extract(epoch from now())) epoch;
alter sequence failed_jobs_id_seq restart with 101;
-- The fifth failed on another connection.
insert into failed_jobs (uuid, connection, queue, payload, exception, failed_at)
select id, case when n <= 4 then 'database' else 'redis' end, 'default', pg_temp.payload(id),
       E'RuntimeException: broker is down in /app/OrderPaid.php:9\nStack trace:\n#0 {main}', timezone('UTC', now()) - interval '1 hour'
from (select n, gen_random_uuid() as id from generate_series(1, 5) n) ids;
