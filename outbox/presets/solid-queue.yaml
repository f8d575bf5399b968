library: Solid Queue
version: 1.5.0
evidence: read
table: solid_queue_jobs
columns:
  [
    id,
    queue_name,
    class_name,
    arguments,
    active_job_id,
    scheduled_at,
    finished_at,
    concurrency_key,
    created_at,
  ]
parameters:
  queue: { type: text, about: 'one queue, in place of all' }
sideTables:
  - { name: ^solid_queue_\w+_executions$, columns: [job_id, created_at], holds: the state of its jobs }

source:
  columns:
    createdAt: created_at
    dueAt: scheduled_at
    finishedAt: finished_at
    messageId: active_job_id
    type: class_name
    # Active Job's own count, which follows the job's arguments.
    attempts: coalesce(substring(arguments from '"executions":(\d{1,9}),"exception_executions"')::int, 0)
    error: >-
      select concat_ws(': ', _oc_error ->> 'exception_class', _oc_error ->> 'message')
      from (select replace(error, '\u0000', '\uFFFD')::json as _oc_error
      from {{schema}}.solid_queue_failed_executions _oc_failed where _oc_failed.job_id = {{table}}.id) _oc_errors
    payload: arguments
  states:
    # Ready, scheduled and blocked jobs, and any that has lost its execution and will never run.
    pending: >-
      finished_at is null
      and not exists (select from {{schema}}.solid_queue_claimed_executions _oc_claimed where _oc_claimed.job_id = {{table}}.id)
      and not exists (select from {{schema}}.solid_queue_failed_executions _oc_failed where _oc_failed.job_id = {{table}}.id)
    inFlight: >-
      finished_at is null
      and exists (select from {{schema}}.solid_queue_claimed_executions _oc_claimed where _oc_claimed.job_id = {{table}}.id)
    dead: >-
      finished_at is null
      and exists (select from {{schema}}.solid_queue_failed_executions _oc_failed where _oc_failed.job_id = {{table}}.id)
    sent: finished_at is not null
  assumptions:
    - Active Job retries a job as a new row, and the attempt that failed counts as finished, so as sent.
  unavailable:
    replay: A retry writes to several of Solid Queue's tables, and takes a concurrency lock. Use Mission Control, or SolidQueue::Job#retry.
    discard: A discard must also release the job's concurrency lock. Use Mission Control, or SolidQueue::Job#discard.
    purge: Solid Queue clears finished jobs itself, with SolidQueue::Job.clear_finished_in_batches.

variants:
  - given: queue
    source:
      where: queue_name = {{queue}}
