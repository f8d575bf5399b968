-- watermill-sql 4.1.2: schema_adapter_postgresql.go and offsets_adapter_postgresql.go, for the topic "shop.orders".
create table "watermill_shop.orders" (
  "offset" bigserial, uuid varchar(36) not null, created_at timestamp not null default current_timestamp,
  payload json, metadata json, transaction_id xid8 not null, primary key (transaction_id, "offset"));
create table "watermill_offsets_shop.orders" (
  consumer_group varchar(255) primary key, offset_acked bigint, last_processed_transaction_id xid8 not null);

-- Offset 1 was committed last, so its offset alone would put it behind both cursors.
insert into "watermill_shop.orders" (uuid, created_at, payload, metadata, transaction_id)
select gen_random_uuid(), now() at time zone 'UTC' - interval '2 hours', '{"order": 7}', '{}', transaction::xid8
from unnest(array['13', '10', '11', '11', '12']) transaction;
insert into "watermill_offsets_shop.orders" values ('billing', 3, '11'), ('mailer', 4, '11');
