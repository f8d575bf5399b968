library: NServiceBus SQL persistence
version: 9.0.0
evidence: read
columns: [MessageId, Dispatched, DispatchedAt, Operations]
parameters:
  purge:
    {
      type: [true, false],
      default: false,
      about: whether dispatched records may be purged once they are past the window,
    }
  deduplicationWindow: { type: duration, default: 7d, about: the endpoint's KeepDeduplicationDataFor }

source:
  columns:
    finishedAt: '"DispatchedAt"'
    messageId: '"MessageId"'
    payload: '"Operations"'
  states:
    pending: not "Dispatched"
    sent: '"Dispatched"'
  unavailable:
    createdAt: NServiceBus does not record when an outbox record was written.
    dead: Failed messages go to the endpoint's error queue, not to this table.
    replay: >-
      Nothing polls this table, and dispatch erases a record's operations.
      Retry the incoming message from the error queue.
    discard: Without its record, a retry of the incoming message would run the handler a second time.
    purge: >-
      Dispatched records are what stops a message from being handled twice, and NServiceBus removes old ones itself.
      If its clean-up is off, as it must be for a multi-tenant endpoint, set `with.purge` to true.

variants:
  - when: { purge: true }
    source:
      purge: { minAge: '{{deduplicationWindow.text}}' }
      assumptions:
        - No message arrives a second time after more than {{deduplicationWindow.text}}. If one can, set `with.deduplicationWindow`.
      warnings:
        purge:
          - A message that arrives again after its record was purged is handled a second time.
