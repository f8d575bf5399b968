-- Brighter 10.7.0: PostgreSqlOutboxBuilder.cs, with a text body. The application names the table.
create table outbox (
  id bigserial primary key, messageid varchar(255) not null unique, topic varchar(255), messagetype varchar(32),
  "timestamp" timestamptz, correlationid varchar(255), replyto varchar(255), contenttype varchar(128),
  partitionkey varchar(128), workflowid varchar(255), jobid varchar(255), dispatched timestamptz, headerbag text, body text,
  source varchar(255), type varchar(255), dataschema varchar(255), subject varchar(255), traceparent varchar(255),
  tracestate varchar(255), baggage text, dataref varchar(255), causationid varchar(255), specversion varchar(255));
create index on outbox (causationid);

insert into outbox (messageid, topic, messagetype, "timestamp", dispatched, headerbag, body)
select gen_random_uuid(), 'OrderPaid', 'MT_EVENT', now() - interval '2 hours', case when n > 3 then now() end, '{}', '{"order": 7}'
from generate_series(1, 5) n;
