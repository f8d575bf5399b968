-- @fullstackhouse/nestjs-outbox 4.1.2: the MikroORM driver's migrations.
create table outbox_transport_event (
  id bigserial primary key, event_name varchar(255) not null, event_payload json not null, delivered_to_listeners json not null,
  attempt_at bigint, expire_at bigint not null, inserted_at bigint not null, retry_count int not null default 0,
  status varchar(20) not null default 'pending');
create index on outbox_transport_event (status);

insert into outbox_transport_event (event_name, event_payload, delivered_to_listeners, attempt_at, expire_at, inserted_at, retry_count, status)
select 'OrderPaid', '{"order": 7}', '[]', extract(epoch from now() + due) * 1000, 0, extract(epoch from now() - age) * 1000, retries, status
from (values ('pending', 0, interval '2 hours', interval '-2 hours', 3), ('pending', 3, '1 hour', '1 hour', 2),
             ('failed', 11, '1 hour', null, 4)) rows (status, retries, age, due, count),
     generate_series(1, count);
