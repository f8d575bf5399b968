library: River
version: 0.43.0
evidence: read
table: river_job
columns:
  [
    id,
    state,
    queue,
    kind,
    args,
    metadata,
    errors,
    attempt,
    max_attempts,
    created_at,
    scheduled_at,
    attempted_at,
    finalized_at,
  ]
parameters:
  queue: { type: text, about: 'one queue, in place of all' }
  rescueAfter: { type: duration, default: 1h, about: the client's RescueStuckJobsAfter }

source:
  columns:
    createdAt: created_at
    dueAt: scheduled_at
    finishedAt: finalized_at
    leaseUntil: attempted_at + {{rescueAfter}}
    messageId: id
    type: kind
    attempts: attempt
    error: case when state <> 'completed' then errors[array_upper(errors, 1)] ->> 'error' end
    payload: args
    headers: metadata
  states:
    pending: state in ('available', 'pending', 'retryable', 'scheduled')
    inFlight: state = 'running'
    dead: state = 'discarded'
    sent: state = 'completed'
    discarded: state = 'cancelled'
  replay:
    # As River's own retry. A check ties finalized_at to the three final states.
    set:
      - state = 'available'
      - max_attempts = greatest(max_attempts, attempt + 1)
      - scheduled_at = now()
      - finalized_at = null
    from:
      inFlight: { unavailable: River retries or discards a running job by itself once it counts as stuck. }
  discard:
    set: [state = 'cancelled', finalized_at = now()]
  assumptions:
    - Jobs that River calls discarded are shown as dead, and those that it calls cancelled as discarded.
    - River deletes discarded jobs, by default after 7 days, and other finished ones after a day.
  warnings:
    replay:
      - A job that has used its attempts gets one more, as with River's own retry.
      - A unique job is refused, and skipped, while another one holds its unique_key.
    purge:
      - A completed job can still hold its unique_key. Deleting it lets the same job in again.

variants:
  - given: queue
    doubt:
      if: exists (select from {{table}}) and not exists (select from {{table}} where queue = {{queue}})
      say: No job is in the queue "{{queue.text}}", so this source is empty. Check `with.queue`.
    source:
      where: queue = {{queue}}
