# The mapping as released. Stored approvals are recognized by its hash, so never edit it.
library: Wolverine
version: 6.29.2
evidence: read
schema: wolverine
table: wolverine_outgoing_envelopes
source:
  columns:
    messageId: id
    type: message_type
    attempts: attempts
    payload: body
  states:
    pending: owner_id = 0
    inFlight: owner_id <> 0
    dead:
      table: '{{schema}}.wolverine_dead_letters'
      where: replayable is not true
      columns:
        createdAt: sent_at
        error: "nullif(concat_ws(': ', exception_type, exception_message), '')"
  relay:
    deletesOnSuccess: true
  replay:
    set:
      - replayable = true
    from:
      inFlight:
        set:
          - owner_id = 0
      retrying:
        unavailable: An outgoing envelope with no owner is already due.
  unavailable:
    createdAt: Wolverine does not record when an outgoing envelope was written.
    delivery: Wolverine also deletes a dead letter when it moves it to its inbox, and an envelope that has expired.
    sent: Wolverine deletes an envelope once it is sent.
