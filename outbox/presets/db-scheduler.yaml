library: db-scheduler
version: 16.12.0
evidence: read
table: scheduled_tasks
columns:
  [task_name, task_instance, task_data, execution_time, picked, last_heartbeat, consecutive_failures, version]
parameters:
  task: { type: text, about: "one task's name, in place of all" }
  deadAfter:
    { type: duration, default: 30m, about: the heartbeat interval times the limit of missed heartbeats }

source:
  columns:
    dueAt: execution_time
    leaseUntil: last_heartbeat + {{deadAfter}}
    messageId: task_instance
    type: task_name
    attempts: coalesce(consecutive_failures, 0)
    payload: task_data
  states:
    pending: picked = false
    inFlight: picked = true
  relay: { deletesOnSuccess: true }
  replay:
    # A scheduler that has fetched the row picks it only under the version that it saw.
    set: [execution_time = now(), version = version + 1]
    # A recurring task keeps its row, and a success resets its failures.
    delivered: consecutive_failures = 0
    from:
      inFlight:
        unavailable: db-scheduler revives a picked execution by itself once its heartbeats have stopped.
  unavailable:
    createdAt: db-scheduler does not record when an execution was scheduled.
    dead: db-scheduler retries a task without limit, or deletes it after its last retry.
    sent: db-scheduler deletes a one-time task that has run, and reschedules a recurring one.
    error: db-scheduler stores no error text.
    delivery: db-scheduler also deletes a task that has failed its last retry.
    purge: Every row is an execution that is still to run.
  warnings:
    discard:
      - A recurring task stops with its row, until the application next starts and schedules it again.

variants:
  - given: task
    doubt:
      if: exists (select from {{table}}) and not exists (select from {{table}} where task_name = {{task}})
      say: No execution is of the task "{{task.text}}", so this source is empty. Check `with.task`.
    source:
      where: task_name = {{task}}
