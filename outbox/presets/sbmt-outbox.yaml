library: sbmt-outbox
version: 7.1.3
evidence: read
columns: [id, uuid, event_key, bucket, status, options, errors_count, processed_at, created_at]
parameters:
  payload: { type: [payload, proto_payload], default: payload, about: the payload's column }
  errorLog: { type: [true, false], default: true, about: whether the table has error_log }
  eventName: { type: [true, false], default: false, about: whether the table has event_name }
sideTables:
  - { name: inbox, columns: [uuid, event_key, bucket, errors_count], holds: an inbox }

source:
  columns:
    createdAt: created_at
    # The last attempt, whether it failed or not.
    finishedAt: processed_at
    messageId: uuid
    aggregate: event_key
    sequence: id
    attempts: errors_count
    headers: options
  states:
    pending: status = 0
    dead: status = 1
    sent: status = 2
    discarded: status = 3
  replay:
    # The library's own retry_failed_items.
    set: [status = 0, errors_count = 0]
    from:
      retrying:
        { unavailable: 'The library computes its backoff in Ruby, so there is no due time to bring forward.' }
  discard:
    set: [status = 3]
  assumptions:
    - Times are UTC, as Rails writes them by default.
  warnings:
    replay:
      - The box's retry strategies run first, and one of them can discard an item that a newer one has superseded.
      - Where the library could not save a failure, Redis holds the error count for 5 minutes and overrides the table.
    purge:
      - In an inbox table, these rows are what stops a message from being handled twice.

variants:
  - { when: { payload: payload }, columns: [payload], source: { columns: { payload: payload } } }
  - {
      when: { payload: proto_payload },
      columns: [proto_payload],
      source: { columns: { payload: proto_payload } },
    }
  - { when: { errorLog: true }, columns: [error_log], source: { columns: { error: error_log } } }
  - { when: { errorLog: false }, columns: [] }
  - { when: { eventName: true }, columns: [event_name], source: { columns: { type: event_name } } }
  - { when: { eventName: false }, columns: [] }
