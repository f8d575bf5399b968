library: Brighter
version: 10.7.0
evidence: read
table: outbox
columns: [id, messageid, topic, messagetype, timestamp, correlationid, dispatched, headerbag, body]

source:
  columns:
    createdAt: '"timestamp"'
    finishedAt: dispatched
    messageId: messageid
    type: topic
    sequence: id
    correlationId: correlationid
    payload: body
    headers: headerbag
  states:
    pending: dispatched is null
    sent: dispatched is not null
  replay:
    set: [dispatched = null]
  unavailable:
    dead: Brighter retries without limit and records no failures.
  warnings:
    replay:
      - Only an application that hosts the outbox sweeper will send these, and it takes the newest first.
      - A large resend can push the application past MaxOutStandingMessages, after which its own writes fail.
    discard:
      - These messages have not been sent.
    purge:
      - Brighter's replay by causation id needs the dispatched rows.
