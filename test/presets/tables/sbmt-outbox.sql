-- sbmt-outbox 7.1.3: lib/generators/helpers/migration.rb, in Rails's types. The application names the table.
create table order_outbox_items (
  id bigserial primary key, uuid uuid not null unique, event_key varchar not null, bucket int not null,
  status int not null default 0, options jsonb, payload bytea not null, errors_count int not null default 0, error_log text,
  processed_at timestamp, created_at timestamp(6) not null, updated_at timestamp(6) not null);
create index on order_outbox_items (status, id, bucket) include (errors_count);
create index on order_outbox_items (event_key, id);
create index on order_outbox_items (created_at);
create table order_inbox_items (like order_outbox_items including all);

insert into order_outbox_items (uuid, event_key, bucket, status, payload, errors_count, error_log, processed_at, created_at, updated_at)
select gen_random_uuid(), gen_random_uuid(), 0, status, '\x00ff7b7d', errors, case when errors > 0 then 'broker is down' end,
       case when status > 0 or errors > 0 then utc end, utc - age, utc
from (values (0, 0, interval '2 hours', 3), (0, 1, '1 hour', 2), (1, 5, '1 hour', 4), (2, 0, '1 day', 2), (3, 0, '1 day', 1)) rows (status, errors, age, count),
     generate_series(1, count), timezone('UTC', now()) utc;
