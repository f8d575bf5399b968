library: pg-boss
version: 10.4.2 and 12.40.0
evidence: run
schema: pgboss
table: job
columns:
  [
    id,
    name,
    data,
    state,
    retry_limit,
    retry_count,
    start_after,
    started_on,
    created_on,
    completed_on,
    keep_until,
    output,
  ]
parameters:
  queue: { type: text, about: 'one queue, in place of all but the dead-letter queues' }
  version: { type: [10, 12], about: "pg-boss's major version, which tells when an active job expires" }
  keepFor: { type: duration, default: 14d, about: how long a replayed job may wait before pg-boss removes it }
recognize:
  # Past a dozen queues, a source for each would crowd the overview and the server's connections.
  query: >-
    with _oc_queues as (
      select name from {{schema}}.queue where not starts_with(name, '__pgboss__')
      except select dead_letter from {{schema}}.queue where dead_letter <> name)
    select name as queue, name as label from _oc_queues where (select count(*) from _oc_queues) <= 12 order by 1
  notes:
    - Dead-letter queues are left out, since they hold copies of failed jobs. `with.queue` can name one.
sideTables:
  - name: ^(?!job$)
    columns: [id, name, data, state, retry_limit, retry_count, start_after, keep_until, output]
    holds: a partition or the archive of the job table

source:
  columns:
    createdAt: created_on
    dueAt: start_after
    finishedAt: completed_on
    messageId: id
    type: name
    # retry_count leaves out the first attempt.
    attempts: retry_count + (started_on is not null or state = 'retry')::int
    error: >-
      case when state <> 'completed' then coalesce(output ->> 'message', output #>> '{value,message}', output ->> 'value', output::text) end
    payload: data
  states:
    # As pg-boss writes it, so that its partial index matches.
    pending: state < 'active'
    inFlight: state = 'active'
    dead: state = 'failed'
    sent: state = 'completed'
    discarded: state = 'cancelled'
  replay:
    set:
      - state = 'retry'
      - retry_limit = greatest(retry_limit, retry_count + 1)
      - completed_on = null
      - start_after = now()
      # Maintenance removes a waiting job that is past this.
      - keep_until = greatest(keep_until, now() + {{keepFor}})
    from:
      retrying: { set: [start_after = now()] }
      inFlight: { unavailable: pg-boss fails or retries an active job by itself once it expires. }
  discard:
    set: [state = 'cancelled', completed_on = now()]
  warnings:
    replay:
      - A failed job gets one more attempt, as with pg-boss's own retry.
      - If the queue has a dead-letter queue, a copy of each failed job is there too. Handling both runs the work twice.
      - A stately, short or exclusive queue allows one waiting job for each key, and refuses a second.
    purge:
      - A finished job can still hold its throttle slot. Deleting it lets another job with its key in.

variants:
  - when: { queue: null }
    source:
      where: >-
        not starts_with(name, '__pgboss__')
        and name not in (select dead_letter from {{schema}}.queue _oc_queue where dead_letter <> _oc_queue.name)
      assumptions:
        - Dead-letter queues are left out, since they hold copies of failed jobs. `with.queue` can name one.
  - given: queue
    doubt:
      if: not exists (select from {{schema}}.queue where name = {{queue}})
      say: pg-boss has no queue "{{queue.text}}", so this source is empty. Check `with.queue`.
    source:
      where: name = {{queue}}
  - when: { version: 10 }
    columns: [expire_in]
    source:
      columns: { leaseUntil: started_on + expire_in }
      assumptions:
        - pg-boss moves failed and completed jobs to its archive table, by default after 12 hours. Those are not shown.
  - when: { version: 12 }
    columns: [expire_seconds]
    source:
      columns: { leaseUntil: "started_on + expire_seconds * interval '1 second'" }
