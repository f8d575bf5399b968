library: Spring Modulith
version: '2.1'
evidence: read
table: event_publication
columns: [id, listener_id, event_type, serialized_event, publication_date, completion_date]
parameters:
  version: { type: [1, 2], default: 2, about: the table's schema; 2 has a status column }
  completion:
    { type: [update, delete, archive], default: update, about: spring.modulith.events.completion-mode }
recognize:
  query: >-
    select 'archive' as completion from pg_tables
    where schemaname = {{schema.literal}} and tablename = 'event_publication_archive'
sideTables:
  - name: ^event_publication_archive$
    columns: [id, listener_id, event_type, serialized_event, publication_date, completion_date]
    holds: completed publications

source:
  columns:
    createdAt: publication_date
    finishedAt: completion_date
    messageId: id
    type: event_type
    payload: serialized_event
  states:
    sent: completion_date is not null
  unavailable:
    error: Spring Modulith stores no error text.
    replay: >-
      Spring Modulith has no poller, so no change to a row would deliver it.
      Have the application resubmit its incomplete publications.
  warnings:
    discard:
      - A row stands for one listener. The event's other listeners have rows of their own.

variants:
  - when: { version: 2 }
    columns: [status, completion_attempts]
    source:
      columns:
        # The counter starts at 1, before the first attempt.
        attempts: completion_attempts - (status in ('PUBLISHED', 'RESUBMITTED'))::int
      states:
        pending: completion_date is null and status in ('PUBLISHED', 'RESUBMITTED')
        inFlight: completion_date is null and status = 'PROCESSING'
        dead: completion_date is null and (status = 'FAILED' or status is null)
      replay:
        # A resubmission skips a row whose status is RESUBMITTED or null, and adds 1 to its counter.
        set: [status = 'FAILED', 'completion_attempts = greatest(completion_attempts, 1)']
        lastTriedAt: last_resubmission_date
      # Nothing would take a canary in time.
      pace: { canary: 0 }
      unavailable:
        replay.sent: A completed publication has had its listener run. Have the application publish the event again.
      warnings:
        replay:
          - >-
            Nothing is sent until the application resubmits its failed publications. This only sets the rows to FAILED,
            so that the next resubmission takes them. Until then they count as dead.
          - A listener that is still running would run twice.
  - when: { version: 1 }
    columns: []
    source:
      states:
        pending: completion_date is null
      unavailable:
        dead: This schema does not tell a failed publication from a waiting one. Both count as pending.
  - when: { completion: delete }
    source:
      states: { sent: null }
      relay: { deletesOnSuccess: true }
      unavailable: { sent: Completed publications are deleted. }
  - when: { completion: archive }
    source:
      states:
        sent: { table: '{{schema}}.event_publication_archive' }
