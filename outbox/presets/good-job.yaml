library: GoodJob
version: 4.19.2
evidence: read
table: good_jobs
columns:
  [
    id,
    active_job_id,
    queue_name,
    serialized_params,
    created_at,
    scheduled_at,
    performed_at,
    finished_at,
    error,
    executions_count,
    retried_good_job_id,
  ]
parameters:
  queue: { type: text, about: 'one queue, in place of all' }
sideTables:
  - name: ''
    columns: [active_job_id, job_class, serialized_params, finished_at, error, process_id]
    holds: the history of each job's attempts

source:
  # Before version 4, a retry could be a new row, to which the earlier one points.
  where: retried_good_job_id is null
  columns:
    createdAt: created_at
    dueAt: scheduled_at
    finishedAt: finished_at
    messageId: active_job_id
    type: serialized_params ->> 'job_class'
    attempts: executions_count
    error: error
    payload: serialized_params
  states:
    pending: finished_at is null and performed_at is null
    inFlight: finished_at is null and performed_at is not null
    dead: finished_at is not null and error is not null
    sent: finished_at is not null and error is null
  assumptions:
    - Jobs that GoodJob calls discarded are shown as dead. With `preserve_job_records` off, finished jobs are not kept.
  unavailable:
    replay: GoodJob retries a job through Active Job, in Ruby. Use its dashboard, or GoodJob::Job#retry_job.
    discard: GoodJob discards a job under an advisory lock, and tells its batch. Use its dashboard.
    purge: A job's attempts are in another table, which GoodJob's own clean-up deletes with it.

variants:
  - given: queue
    source:
      where: retried_good_job_id is null and queue_name = {{queue}}
