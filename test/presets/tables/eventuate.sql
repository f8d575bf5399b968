-- eventuate-common 6de8d54: postgres/2.initialize-database.sql.
create schema eventuate;
create table eventuate.message (
  id varchar(1000) primary key, destination text not null, headers text not null, payload text not null,
  published smallint default 0, message_partition smallint, creation_time bigint);
create index on eventuate.message (published, id);
create table eventuate.received_messages (
  consumer_id varchar(1000), message_id varchar(1000), creation_time bigint, published smallint default 0,
  primary key (consumer_id, message_id));

insert into eventuate.message
select gen_random_uuid(), 'OrderPaid', '{}', '{"order": 7}', (n > 3)::int, null, extract(epoch from now() - interval '2 hours') * 1000
from generate_series(1, 5) n;
