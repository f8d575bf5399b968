-- watermill-sql 4.1.2: queue_schema_adapter_postgresql.go.
create table watermill_orders (
  "offset" serial primary key, uuid varchar(36) not null, payload json, metadata json,
  acked boolean not null default false, created_at timestamptz not null default current_timestamp);

insert into watermill_orders (uuid, payload, metadata, acked, created_at)
select gen_random_uuid(), '{"order": 7}', '{}', n > 3, now() - interval '2 hours' from generate_series(1, 5) n;
-- One is delayed by its publisher, and one after a failure.
insert into watermill_orders (uuid, payload, metadata)
select gen_random_uuid(), '{"order": 7}', json_strip_nulls(json_build_object('reason_poisoned', reason,
         '_watermill_delayed_until', to_char(timezone('UTC', now()) + interval '1 hour', 'YYYY-MM-DD"T"HH24:MI:SS"Z"')))
from unnest(array[null, 'broker is down']) reason;
