library: pg-transactional-outbox
version: 0.5.7
evidence: run
table: outbox
columns:
  [
    id,
    aggregate_type,
    aggregate_id,
    message_type,
    segment,
    payload,
    metadata,
    locked_until,
    created_at,
    processed_at,
    abandoned_at,
    started_attempts,
    finished_attempts,
  ]
parameters:
  mode: { type: [polling, wal], about: which listener the application runs }
  slot: { type: text, about: the WAL listener's dbReplicationSlot }
  cleanupAfter: { type: duration, default: 60d, about: the listener's messageCleanupAllInSec }
recognize:
  # Set-up makes a publication of inserts for one listener and a function for the other. Both or neither decide nothing.
  query: >-
    select case when wal and not polling then 'wal' when polling and not wal then 'polling' end as mode
    from (select
      exists (select from pg_publication join pg_publication_tables using (pubname)
               where schemaname = {{schema.literal}} and tablename = {{table.literal}} and pubinsert and not pubupdate) as wal,
      exists (select from pg_proc join pg_class on reltype = prorettype
               where proretset and pg_class.oid = to_regclass(format('%I.%I', {{schema.literal}}, {{table.literal}}))) as polling
    ) _oc_setup
sideTables:
  - {
      name: inbox,
      columns: [id, segment, abandoned_at, started_attempts, finished_attempts],
      holds: an inbox,
    }

source:
  columns:
    createdAt: created_at
    finishedAt: coalesce(processed_at, abandoned_at)
    leaseUntil: locked_until
    messageId: id
    type: message_type
    aggregate: aggregate_id
    aggregateType: aggregate_type
    attempts: finished_attempts
    payload: payload
    headers: metadata
  states:
    pending: processed_at is null and abandoned_at is null and locked_until <= now()
    inFlight: processed_at is null and abandoned_at is null and locked_until > now()
    dead: processed_at is null and abandoned_at is not null
    sent: processed_at is not null
  replay:
    # An insert reaches either listener; an update only the polling one.
    move:
      values: &reset
        - processed_at = null
        - abandoned_at = null
        # With either counter left as it is, poison protection abandons the message unseen.
        - started_attempts = 0
        - finished_attempts = 0
        - locked_until = to_timestamp(0)
        # Clean-up deletes by this age whatever the state. The oldest rows are drawn up to nine tenths of it, in their order.
        - >-
          created_at = greatest(created_at,
          now() - {{cleanupAfter}} * 0.9 - (now() - {{cleanupAfter}} * 0.9 - created_at) / 1000)
    from:
      retrying: &automatic { unavailable: The listener tries an open message again by itself within seconds. }
      inFlight: *automatic
  unavailable:
    error: The library stores no error text. It is in the application's log.
  warnings:
    replay:
      - The library deletes any row {{cleanupAfter.text}} after its created_at, so a row near that age is given a later one.
      - A message that no handler matches is marked processed without being handled.
    purge:
      - In an inbox table, these rows are what stops a message from being handled twice.

variants:
  - when: { mode: null }
    source:
      assumptions:
        - >-
          The listener's mode is not known, so a replay deletes and inserts, which both modes deliver.
          Set `with.mode` to polling or wal.
  - when: { mode: polling }
    doubt:
      if: >-
        not exists (select from pg_proc join pg_class on reltype = prorettype
        where proretset and pg_class.oid = to_regclass(format('%I.%I', {{schema.literal}}, {{table.literal}})))
      say: >-
        The database lacks the function that the polling listener calls. If the application runs the WAL listener,
        set `with.mode` to wal, or a replay will deliver nothing.
    source:
      replay: { set: *reset }
  - when: { mode: wal }
    source:
      relay: { reads: wal }
  - given: slot
    source:
      relay: { slot: '{{slot.text}}' }
