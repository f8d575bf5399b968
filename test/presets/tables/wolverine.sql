-- Wolverine 6.29.2: Wolverine.Postgresql/Schema, with default options.
create schema wolverine;
create table wolverine.wolverine_outgoing_envelopes (
  id uuid primary key, owner_id int not null, destination varchar not null, deliver_by timestamptz,
  body bytea not null, attempts int default 0, message_type varchar not null);
create index on wolverine.wolverine_outgoing_envelopes (owner_id) where owner_id <> 0;
create table wolverine.wolverine_incoming_envelopes (
  id uuid primary key, status varchar not null, owner_id int not null, execution_time timestamptz, attempts int default 0,
  body bytea not null, message_type varchar not null, received_at varchar, keep_until timestamptz);
create table wolverine.wolverine_dead_letters (
  id uuid primary key, execution_time timestamptz, body bytea not null, message_type varchar not null, received_at varchar,
  source varchar, exception_type varchar, exception_message varchar, sent_at timestamptz, replayable boolean);
create index on wolverine.wolverine_dead_letters (replayable) where replayable = true;

insert into wolverine.wolverine_outgoing_envelopes
select gen_random_uuid(), owner, 'rabbitmq://queue/orders', null, '\x00ff7b7d', attempts, 'OrderPaid'
from (values (0, 0, 3), (0, 2, 2), (4, 0, 1)) rows (owner, attempts, count), generate_series(1, count);
insert into wolverine.wolverine_dead_letters
select gen_random_uuid(), null, '\x00ff7b7d', 'OrderPaid', 'local://orders', 'shop', 'System.TimeoutException', 'broker is down',
       now() - interval '1 hour', case when n > 1 then false end
from generate_series(1, 4) n;
insert into wolverine.wolverine_incoming_envelopes (id, status, owner_id, execution_time, attempts, body, message_type, received_at)
select gen_random_uuid(), status, owner, now() + due, attempts, '\x00ff7b7d', 'OrderPaid', 'local://orders'
from (values ('Incoming', 0, null::interval, 0, 3), ('Scheduled', 0, '1 hour', 2, 2), ('Scheduled', 0, '1 hour', 0, 1),
             ('Incoming', 4, null, 0, 1), ('Handled', 4, null, 1, 2)) rows (status, owner, due, attempts, count),
     generate_series(1, count);
