-- gruelbox transaction-outbox 7.0.715: the migrations in DefaultDialect.java, as PostgreSQL folds their names.
create table txno_outbox (
  id varchar(36) primary key, invocation text, nextattempttime timestamp(6), attempts int, blocked boolean, version int,
  uniquerequestid varchar(250) unique, processed boolean, lastattempttime timestamp(6),
  topic varchar(250) not null default '*', seq bigint);
create index on txno_outbox (processed, blocked, nextattempttime);
create index on txno_outbox (topic, processed, seq);

insert into txno_outbox (id, invocation, nextattempttime, attempts, blocked, version, processed, lastattempttime)
select gen_random_uuid(), '{"c":"Orders","m":"paid","a":[{"order": 7}]}', now() at time zone 'UTC' + due, attempts, blocked, 1, processed,
       case when attempts > 0 then now() at time zone 'UTC' end
from (values (interval '-2 hours', 0, false, false, 3), ('1 hour', 2, false, false, 2), ('-1 hour', 5, true, false, 4),
             ('7 days', 1, false, true, 2)) rows (due, attempts, blocked, processed, count),
     generate_series(1, count);
-- One is delayed by the application, and one was postponed by a flush.
insert into txno_outbox (id, invocation, nextattempttime, attempts, blocked, version, processed, lastattempttime)
select gen_random_uuid(), '{"c":"Orders","m":"paid","a":[{"order": 7}]}', utc + interval '1 hour', 0, false, 1, false, flushed
from timezone('UTC', now()) utc, unnest(array[null, utc]) flushed;
