-- namastack-outbox 1.8.0: schema/postgres/outbox-tables.sql.
create table outbox_record (
  id varchar(255) primary key, status varchar(20) not null, record_key varchar(255) not null,
  record_type varchar(255) not null, payload text not null, context text, created_at timestamptz not null,
  completed_at timestamptz, failure_count int not null, failure_reason varchar(1000), next_retry_at timestamptz not null,
  partition_no int not null, handler_id varchar(1000) not null);
create index on outbox_record (record_key, created_at);
create index on outbox_record (partition_no, status, next_retry_at);
create index on outbox_record (status, next_retry_at);
create index on outbox_record (status);
create index on outbox_record (record_key, completed_at, created_at);
create table outbox_instance (
  instance_id varchar(255) primary key, hostname varchar(255) not null, port int not null, status varchar(50) not null,
  started_at timestamptz not null, last_heartbeat timestamptz not null, created_at timestamptz not null, updated_at timestamptz not null);
create table outbox_partition (
  partition_number int primary key, instance_id varchar(255), version bigint not null default 0, updated_at timestamptz not null);

insert into outbox_record
select gen_random_uuid(), status, gen_random_uuid(), 'OrderPaid', '{"order": 7}', null, now() - age,
       case when status = 'COMPLETED' then now() end, failures, case when failures > 0 then 'broker is down' end, now() + due, 1, 'mailer'
from (values ('NEW', 0, interval '2 hours', interval '-2 hours', 3), ('NEW', 1, '1 hour', '1 hour', 2),
             ('FAILED', 4, '1 hour', '1 hour', 4), ('COMPLETED', 0, '1 day', '-1 day', 2)) rows (status, failures, age, due, count),
     generate_series(1, count);
