library: Laravel's database queue
version: 8.83.26
evidence: run
table: jobs
columns: [id, queue, payload, attempts, reserved_at, available_at, created_at]
parameters:
  queue: { type: text, about: 'one queue, in place of all' }
  connection:
    {
      type: texts,
      default: database,
      about: 'the name of each connection in config/queue.php that uses this table',
    }
  failedJobs: { type: name, default: failed_jobs, about: the name of the table of failed jobs }
  keepsFailed: { type: [true, false], default: true, about: whether failed jobs are kept in this database }
  retryAfter: { type: count, default: 90, about: "the connection's retry_after, in seconds" }
  retryFor: { type: duration, default: 10m, about: how long from a replay a job's retryUntil is at least }
recognize:
  # Hand-made queues borrow these names, and add a mark of their own, keep timestamps in them, or have another kind of table for failures.
  unlessColumn: ^(status|state|(processed|published|sent|completed|finished|failed)(_at)?)$
  unless: >-
    exists (select from pg_attribute where attrelid = to_regclass(format('%I.%I', {{schema.literal}}, {{table.literal}}))
    and attname in ('available_at', 'payload') and atttypid not in ('int4'::regtype, 'int8'::regtype, 'text'::regtype))
    or exists (select from pg_class _oc_failed where relnamespace = to_regnamespace(quote_ident({{schema.literal}}))
    and relname = 'failed_' || {{table.literal}} and relkind in ('r', 'p')
    and not exists (select from pg_attribute where attrelid = _oc_failed.oid and attname = 'connection'))
  # The table of failed jobs whose name is most like this one's, for applications with a prefix.
  query: >-
    select (count(*) > 0)::text as "keepsFailed",
      (array_agg(relname::text order by relname = regexp_replace({{table.literal}}, 'jobs$', 'failed_jobs') desc, relname))[1] as "failedJobs"
    from pg_class _oc_failed
    where relnamespace = to_regnamespace(quote_ident({{schema.literal}})) and relkind in ('r', 'p')
      and 5 = (select count(*) from pg_attribute where attrelid = _oc_failed.oid
               and attname in ('connection', 'queue', 'payload', 'exception', 'failed_at'))
sideTables:
  - name: ''
    columns: [id, connection, queue, payload, exception, failed_at]
    holds: failed jobs, which are shown with their queue

source:
  columns:
    createdAt: { column: created_at, epoch: s }
    dueAt: { column: available_at, epoch: s }
    leaseUntil: { column: 'reserved_at + {{retryAfter}}', epoch: s }
    # Read as text, so that one odd row cannot fail the query.
    messageId: &uuid substring(payload from '"uuid":"([^"]+)"')
    type: &type replace(substring(payload from '"displayName":"([^"]+)"'), '\\', '\')
    attempts: attempts
    payload: payload
  states:
    pending: reserved_at is null
    inFlight: reserved_at is not null
  relay: { deletesOnSuccess: true, requeues: true }
  assumptions:
    - Each retry is a new row, so a job's age counts from its last attempt.
  unavailable:
    sent: Laravel deletes a job once it has run.

variants:
  - when: { keepsFailed: true }
    doubt:
      if: >-
        exists (select from {{schema}}.{{failedJobs}} where connection <> {{connection.all}}
        and connection !~* 'redis|sqs|beanstalk|rabbit|sync')
      say: Some failed jobs are of another connection, and are not shown. If it uses this table too, list it in `with.connection`.
    source:
      states:
        dead:
          table: '{{schema}}.{{failedJobs}}'
          # The table also holds the failures of Redis and SQS queues, whose workers would never look in `jobs`.
          where: connection = {{connection.any}}
          columns:
            createdAt: failed_at
            messageId: *uuid
            type: *type
            error: split_part(exception, E'\nStack trace:', 1)
      replay:
        move:
          values:
            - attempts = 0
            - &dueNow available_at = floor(extract(epoch from now()))::int
            - created_at = floor(extract(epoch from now()))::int
            # A worker fails a job that is past its retryUntil without running it.
            - >-
              payload = case when substring(payload from '^\{[^{]*"retryUntil":(\d+)')::numeric < extract(epoch from now() + {{retryFor}})
              then regexp_replace(payload, '"retryUntil":\d+', '"retryUntil":' || floor(extract(epoch from now() + {{retryFor}}))::bigint)
              else payload end
          omit: [id]
        from:
          retrying: { set: [*dueNow] }
          # A reservation counts as an attempt, and a job with none left would be failed without running.
          inFlight: { set: &release [reserved_at = null, 'attempts = greatest(attempts - 1, 0)'] }
      assumptions:
        - Dead jobs are the failed ones of the connection {{connection.text}}. If this table's has another name, set `with.connection`.
        - failed_at is in the application's zone. If that is not UTC, set `timezone`.
      warnings:
        replay:
          - >-
            A failed job that has a retryUntil gets one at least {{retryFor.text}} from now (`with.retryFor`), where
            `queue:retry` would ask the job's class. Nothing else in its payload changes.
          - No JobRetryRequested event is fired.
  - when: { keepsFailed: false }
    source:
      replay:
        set: [*dueNow]
        from:
          inFlight: { set: *release }
      unavailable:
        dead: This database has no table of failed jobs.
        delivery: Laravel also deletes a job that fails.
  - given: queue
    source:
      where: queue = {{queue}}
  - when: { keepsFailed: true }
    given: queue
    source:
      states:
        dead: { where: 'connection = {{connection.any}} and queue = {{queue}}' }
