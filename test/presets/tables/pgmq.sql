-- pgmq 1.5.1: what pgmq.create('orders') makes.
create schema pgmq;
create table pgmq.meta (
  queue_name varchar unique not null, is_partitioned boolean not null, is_unlogged boolean not null,
  created_at timestamptz not null default now());
create table pgmq.q_orders (
  msg_id bigint primary key generated always as identity, read_ct int not null default 0,
  enqueued_at timestamptz not null default now(), vt timestamptz not null, message jsonb, headers jsonb);
create index on pgmq.q_orders (vt);
create table pgmq.a_orders (
  msg_id bigint primary key, read_ct int not null default 0, enqueued_at timestamptz not null default now(),
  archived_at timestamptz not null default now(), vt timestamptz not null, message jsonb, headers jsonb);
create index on pgmq.a_orders (archived_at);

insert into pgmq.q_orders (read_ct, enqueued_at, vt, message)
select reads, now() - age, now() + due, '{"order": 7}'
from (values (1, interval '5 hours', interval '-5 hours', 2), (0, '2 hours', '-2 hours', 3), (3, '1 hour', '-1 minute', 2),
             (0, '3 hours', '1 hour', 1), (1, '1 minute', '1 hour', 1)) rows (reads, age, due, count),
     generate_series(1, count);
with archived as (delete from pgmq.q_orders where enqueued_at < now() - interval '4 hours' returning *)
insert into pgmq.a_orders (msg_id, read_ct, enqueued_at, vt, message) select msg_id, read_ct, enqueued_at, vt, message from archived;
