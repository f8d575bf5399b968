library: Debezium's outbox event router
version: 3.7.0.Alpha2
evidence: read
table: outbox
columns: [id, aggregatetype, aggregateid, type, payload]
parameters:
  slot: { type: text, about: "the connector's slot.name" }
  timestamp: { type: name, about: "a column that holds the event's time" }
recognize:
  # Polled outboxes often borrow these five names and add a mark of their own.
  unlessColumn: status|state|processed|publish|sent|dispatch|deliver|fail|attempt|retr(y|ies)|lock
  query: >-
    select (select attname::text from pg_attribute
             where attrelid = to_regclass(format('%I.%I', {{schema.literal}}, {{table.literal}})) and not attisdropped
               and attname ~ '^(timestamp|created(_?(at|on))?|occurred_?(at|on))$'
               and atttypid in ('timestamp'::regtype, 'timestamptz'::regtype)
             order by attnum limit 1) as timestamp

source:
  columns:
    messageId: id
    type: type
    aggregate: aggregateid
    aggregateType: aggregatetype
    payload: payload
  relay: { reads: wal }
  replay:
    move: {}
  assumptions:
    - A connector reads this table from the WAL. If the application polls it instead, map it without the preset.
    - >-
      Debezium's Quarkus extension deletes each row as it inserts it, unless `remove-after-insert` is false.
      The table then stays empty, and nothing is left to replay.
  unavailable:
    pending: &unmarked Debezium reads the WAL and marks no row. Its replication slot shows how far behind it is.
    inFlight: *unmarked
    sent: *unmarked
    dead: Debezium keeps no failures in the database. Look at the connector's status.
    createdAt: The table has no time column unless the application adds one. Name it in `with.timestamp`.
    discard: A committed row is already in the WAL, so deleting it would not stop its delivery.
    purge: >-
      No row says whether it was delivered. If the connector has finished its snapshot, all are in the WAL:
      set `states.sent` to true and `unavailable.purge` to null.
  warnings:
    replay:
      - Each row is deleted and inserted again with the same id. A consumer that has recorded that id will drop it.
    purge:
      - A delete publishes nothing, but rows that still await the connector's initial snapshot would never be sent.

variants:
  - given: slot
    source:
      relay: { slot: '{{slot.text}}' }
  - given: timestamp
    source:
      columns: { createdAt: '{{timestamp}}' }
