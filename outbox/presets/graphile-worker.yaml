library: graphile-worker
version: 0.16.6 and 0.18.0
evidence: run
schema: graphile_worker
table: _private_jobs
columns:
  [
    id,
    task_id,
    job_queue_id,
    payload,
    run_at,
    attempts,
    max_attempts,
    last_error,
    created_at,
    locked_at,
    is_available,
  ]
parameters:
  task: { type: text, about: "one task's identifier, in place of all" }
sideTables:
  - {
      name: ^jobs$,
      columns: [task_identifier, run_at, max_attempts, revision],
      holds: a view of the jobs without their payloads,
    }

source:
  columns:
    createdAt: created_at
    dueAt: run_at
    leaseUntil: locked_at + interval '4 hours'
    messageId: id
    type: select identifier from {{schema}}._private_tasks _oc_task where _oc_task.id = task_id
    attempts: attempts
    error: last_error
    payload: payload
  states:
    pending: is_available = true
    inFlight: locked_at is not null
    # Attempts rise when a job is claimed, so a job on its last one is still in flight.
    dead: locked_at is null and attempts >= max_attempts
  relay: { deletesOnSuccess: true }
  replay:
    call: select count(*) from {{schema}}.reschedule_jobs(array[{{table}}.id], run_at => now(), attempts => 0)
    from:
      retrying:
        call: select count(*) from {{schema}}.reschedule_jobs(array[{{table}}.id], run_at => now())
      inFlight:
        unavailable: &holdsQueue >-
          A job's lock also holds its queue. Once you know that the worker is gone,
          release both with force_unlock_workers.
    notify: { channel: 'jobs:insert', payload: '{"count":1}' }
  assumptions:
    - The job tables have row-level security, so the role must own them or have BYPASSRLS.
  unavailable:
    sent: graphile-worker deletes a job once it has succeeded.
    discard.inFlight: *holdsQueue
  warnings:
    replay:
      - A job also counts as dead when a newer one took its job key while it ran or had failed. Replaying it does the work twice.

variants:
  - given: task
    doubt:
      if: not exists (select from {{schema}}._private_tasks where identifier = {{task}})
      say: graphile-worker knows no task "{{task.text}}", so this source is empty. Check `with.task`.
    source:
      where: task_id = (select _oc_task.id from {{schema}}._private_tasks _oc_task where identifier = {{task}})
