library: NServiceBus SQL persistence
version: 9.0.0
evidence: read
columns: [MessageId, Dispatched, DispatchedAt, Operations]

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
    purge: Dispatched records are what stops a message from being handled twice. NServiceBus removes them itself.
