-- Debezium 3.7.0.Alpha2: the layout in outbox-event-router.adoc. The application creates the table.
create table outbox (
  id uuid primary key, aggregatetype varchar(255) not null, aggregateid varchar(255) not null,
  type varchar(255) not null, payload jsonb);

insert into outbox select gen_random_uuid(), 'Order', n, 'OrderPaid', '{"order": 7}' from generate_series(1, 3) n;
