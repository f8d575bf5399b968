-- django-outbox-pattern 3.1.0: models.py, in Django's types.
create table published (
  id uuid primary key, version varchar(100), destination varchar(255) not null, body jsonb not null, added timestamptz not null,
  expires_at timestamptz not null, retry int not null check (retry >= 0), status int not null, headers jsonb not null);
create index on published (added);
create index on published (status);
create table received (
  id uuid primary key, msg_id varchar(100) unique, headers jsonb, body jsonb, added timestamptz not null,
  expires_at timestamptz not null, retry int not null check (retry >= 0), status int not null);

-- The dead rows are those that expired with status 1, and one with status -1.
insert into published
select gen_random_uuid(), 'v1', 'OrderPaid', '{"order": 7}', now() - age, now() - age + interval '1 day', 0, status, '{}'
from (values (1, interval '2 hours', 3), (1, '31 days', 3), (-1, '2 days', 1), (2, '3 days', 2)) rows (status, age, count),
     generate_series(1, count);
