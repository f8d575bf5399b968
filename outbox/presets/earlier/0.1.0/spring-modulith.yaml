# The mapping as released. Stored approvals are recognized by its hash, so never edit it.
library: Spring Modulith
version: '2.1'
evidence: read
table: event_publication
parameters:
  version:
    type:
      - 1
      - 2
    default: 2
    about: the table's schema; 2 has a status column
  completion:
    type:
      - update
      - delete
      - archive
    default: update
    about: spring.modulith.events.completion-mode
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
    replay:
      Spring Modulith has no poller, so no change to a row would deliver it. Have the application resubmit
      its incomplete publications.
variants:
  - when:
      version: 2
    source:
      columns:
        attempts: completion_attempts - (status in ('PUBLISHED', 'RESUBMITTED'))::int
      states:
        pending: completion_date is null and status in ('PUBLISHED', 'RESUBMITTED')
        inFlight: completion_date is null and status = 'PROCESSING'
        dead: completion_date is null and (status = 'FAILED' or status is null)
  - when:
      version: 1
    source:
      states:
        pending: completion_date is null
      unavailable:
        dead: This schema does not tell a failed publication from a waiting one. Both count as pending.
  - when:
      completion: delete
    source:
      states:
        sent: null
      relay:
        deletesOnSuccess: true
      unavailable:
        sent: Completed publications are deleted.
  - when:
      completion: archive
    source:
      states:
        sent:
          table: '{{schema}}.event_publication_archive'
