library: Wolverine
version: 6.29.2
evidence: read
schema: wolverine
table: wolverine_outgoing_envelopes
columns: [id, owner_id, destination, deliver_by, body, attempts, message_type]
sideTables:
  - name: ^wolverine_dead_letters$
    columns: [id, body, message_type, exception_type, exception_message, sent_at, replayable]
    holds: dead letters, which are shown with the outgoing envelopes
  - { name: ^wolverine_, columns: [id, body, message_type, keep_until], holds: a queue or the inbox }
  - { name: ^wolverine_control_queue$, columns: [id, node_id, body], holds: messages between nodes }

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
  relay: { deletesOnSuccess: true }
  replay:
    set: [replayable = true]
    from:
      inFlight: { set: [owner_id = 0] }
      retrying: { unavailable: An outgoing envelope with no owner is already due. }
  assumptions:
    - The backlog is outgoing envelopes. Dead letters are messages that a handler of this application failed on.
  unavailable:
    createdAt: Wolverine does not record when an outgoing envelope was written.
    delivery: Wolverine also deletes a dead letter when it moves it to its inbox, and an envelope that has expired.
    sent: Wolverine deletes an envelope once it is sent.
  warnings:
    replay:
      - A dead letter is only marked replayable. Wolverine then moves it to its inbox, which the receipt does not follow.
      - A released envelope is sent twice if the node that owned it is still alive.
