-- Spring Modulith 2.1: schemas/v2/schema-postgresql.sql. Version 1 lacks the last three columns.
create table event_publication (
  id uuid primary key, listener_id text not null, event_type text not null, serialized_event text not null,
  publication_date timestamptz not null, completion_date timestamptz,
  status text, completion_attempts int, last_resubmission_date timestamptz);
create index on event_publication using hash (serialized_event);
create index on event_publication (completion_date);

insert into event_publication
select gen_random_uuid(), 'mailer', 'OrderPaid', '{"order": 7}', now() - age, case when status = 'COMPLETED' then now() end,
       status, attempts, now() - age
from (values ('PUBLISHED', 1, interval '2 hours', 3), ('RESUBMITTED', 2, '1 hour', 2), ('PROCESSING', 1, '1 minute', 1),
             ('FAILED', 1, '1 hour', 3), (null, null, '1 hour', 1), ('COMPLETED', 1, '1 day', 2)) rows (status, attempts, age, count),
     generate_series(1, count);
