library: Oban
version: 2.23.0
evidence: read
table: oban_jobs
columns:
  [
    id,
    state,
    queue,
    worker,
    args,
    errors,
    attempt,
    max_attempts,
    inserted_at,
    scheduled_at,
    attempted_at,
    completed_at,
    discarded_at,
    cancelled_at,
  ]
parameters:
  queue: { type: text, about: 'one queue, in place of all' }
  rescueAfter: { type: duration, default: 1h, about: the Lifeline plugin's rescue_after }
  suspended:
    { type: [true, false], default: false, about: 'whether jobs have that state, as from migration 14' }
recognize:
  query: >-
    select 'true' as suspended from pg_attribute join pg_enum on enumtypid = atttypid
    where attrelid = to_regclass(format('%I.%I', {{schema.literal}}, {{table.literal}}))
      and attname = 'state' and enumlabel = 'suspended'

source:
  columns:
    createdAt: inserted_at
    dueAt: scheduled_at
    finishedAt: coalesce(cancelled_at, discarded_at, completed_at)
    leaseUntil: attempted_at + {{rescueAfter}}
    messageId: id
    type: worker
    attempts: attempt
    # The last error, without its stack trace.
    error: >-
      case when state <> 'completed' then split_part(errors[array_upper(errors, 1)] ->> 'error', E'\n    ', 1) end
    payload: args
  states:
    pending: state in ('available', 'scheduled', 'retryable')
    inFlight: state = 'executing'
    dead: state = 'discarded'
    sent: state = 'completed'
    discarded: state = 'cancelled'
  replay:
    # As Oban's own retry.
    set:
      - state = 'available'
      - max_attempts = greatest(max_attempts, attempt + 1)
      - scheduled_at = timezone('UTC', now())
      - completed_at = null
      - cancelled_at = null
      - discarded_at = null
  discard:
    set: [state = 'cancelled', "cancelled_at = timezone('UTC', now())"]
  assumptions:
    - Jobs that Oban calls discarded are shown as dead, and those that it calls cancelled as discarded.
    - Oban's pruner, where it is on, deletes finished jobs, dead ones included.
  warnings:
    replay:
      - A job that has used its attempts gets one more, as with Oban's own retry. Its uniqueness is not checked again.
    purge:
      - Oban looks at finished jobs to keep a job unique. Deleting one lets the same job in again.

variants:
  - when: { suspended: true }
    source:
      states:
        pending: state in ('available', 'suspended', 'scheduled', 'retryable')
      assumptions:
        - A suspended job counts as pending.
  - given: queue
    doubt:
      if: exists (select from {{table}}) and not exists (select from {{table}} where queue = {{queue}})
      say: No job is in the queue "{{queue.text}}", so this source is empty. Check `with.queue`.
    source:
      where: queue = {{queue}}
