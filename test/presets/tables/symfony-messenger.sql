-- symfony/doctrine-messenger 7.0.4: Connection::addTableToSchema, in Doctrine's PostgreSQL types.
create table messenger_messages (
  id bigserial primary key, body text not null, headers text not null, queue_name varchar(190) not null,
  created_at timestamp(0) not null, available_at timestamp(0) not null, delivered_at timestamp(0));
create index on messenger_messages (queue_name);
create index on messenger_messages (available_at);
create index on messenger_messages (delivered_at);

-- A shortened envelope, as PhpSerializer escapes it. The last error is the newest.
insert into messenger_messages (body, headers, queue_name, created_at, available_at, delivered_at)
select 'O:8:\"Envelope\":2:{s:16:\"\0Envelope\0stamps\";a:2:{'
       || 's:35:\"\0ErrorDetailsStamp\0exceptionMessage\";s:7:\"timeout\";s:35:\"\0ErrorDetailsStamp\0exceptionMessage\";s:14:\"broker is down\";}'
       || 's:17:\"\0Envelope\0message\";O:13:\"App\\OrderPaid\":1:{s:5:\"order\";i:7;}}',
       '[]', queue, utc - age, utc + due, utc - claimed
from (values ('async', interval '2 hours', interval '-2 hours', null::interval, 2), ('async', '90 minutes', '-90 minutes', '80 minutes', 1),
             ('async', '3 hours', '1 hour', null, 1), ('async', '5 minutes', '-5 minutes', '1 minute', 1),
             ('failed', '1 hour', '-1 hour', null, 4)) rows (queue, age, due, claimed, count),
     generate_series(1, count), timezone('UTC', now()) utc;
