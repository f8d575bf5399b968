-- DotNetCore.CAP 10.0.1: IStorageInitializer.PostgreSql.cs.
create schema cap;
create table cap.published (
  "Id" bigint primary key, "Version" varchar(20) not null, "Name" varchar(200) not null, "Content" text,
  "Retries" int not null, "Added" timestamp not null, "ExpiresAt" timestamp, "StatusName" varchar(50) not null);
create index on cap.published ("ExpiresAt", "StatusName");
create index on cap.published ("Version", "ExpiresAt", "StatusName");
create table cap.received (like cap.published including all, "Group" varchar(200));

insert into cap.published
select 1845000000000000000 + row_number() over (), 'v1', 'OrderPaid',
       case when status = 'Failed' then '{"Headers":{"cap-exception":"BrokerException--\u003Ebroker \u0022eu\u0022 is down"},"Value":{"order": 7}}'
            else '{"Headers":{},"Value":{"order": 7}}' end,
       retries, now() at time zone 'UTC' - age, now() at time zone 'UTC' + expires, status
from (values ('Scheduled', 0, interval '2 hours', null::interval, 3), ('Failed', 49, '1 hour', '14 days', 2),
             ('Delayed', 0, '3 hours', '1 hour', 1), ('Failed', 50, '1 hour', '14 days', 4),
             ('Queued', 0, '1 hour', '50 seconds', 1), ('Succeeded', 0, '5 hours', '19 hours', 2)) rows (status, retries, age, expires, count),
     generate_series(1, count);
