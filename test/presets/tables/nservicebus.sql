-- NServiceBus.Persistence.Sql 9.0.0: ScriptBuilder/Outbox/Create_PostgreSql.sql, for the endpoint Sales.
create table "Sales_OutboxData" (
  "MessageId" varchar(200) primary key, "Dispatched" boolean not null default false, "DispatchedAt" timestamp,
  "PersistenceVersion" varchar(23), "Operations" jsonb not null);
create index on "Sales_OutboxData" ("DispatchedAt");
create index on "Sales_OutboxData" ("Dispatched");

insert into "Sales_OutboxData"
select gen_random_uuid(), n > 3, case when n > 3 then now() at time zone 'UTC' end, '9.0.0', case when n > 3 then '[]' else '[{"order": 7}]' end::jsonb
from generate_series(1, 5) n;
