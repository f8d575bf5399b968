library: namastack-outbox
version: 1.8.0
evidence: read
table: outbox_record
columns:
  [
    id,
    status,
    record_key,
    record_type,
    payload,
    context,
    created_at,
    completed_at,
    failure_count,
    failure_reason,
    next_retry_at,
  ]
sideTables:
  - { name: outbox_instance$, columns: [instance_id, last_heartbeat], holds: the relays' heartbeats }
  - { name: outbox_partition$, columns: [partition_number, instance_id], holds: each relay's partitions }

source:
  columns:
    createdAt: created_at
    dueAt: next_retry_at
    finishedAt: completed_at
    messageId: id
    type: record_type
    aggregate: record_key
    attempts: failure_count
    error: failure_reason
    payload: payload
    headers: context
  states:
    pending: status = 'NEW'
    dead: status = 'FAILED'
    sent: status = 'COMPLETED'
  replay:
    set: [status = 'NEW', failure_count = 0, next_retry_at = now(), completed_at = null]
    from:
      retrying: { set: [next_retry_at = now()] }
  warnings:
    replay:
      - By default, later records of the same key wait until these have completed.
      - The relay takes no row lock and saves whole rows, so it can overwrite a change to a record that it is working on.
    discard:
      - Deleting a failed record releases the later records of its key.
    purge:
      - Deleting a failed record releases the later records of its key.
