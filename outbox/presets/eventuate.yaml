library: Eventuate Tram
version: (eventuate-common 6de8d54)
evidence: read
schema: eventuate
table: message
columns: [id, destination, headers, payload, published, creation_time]
parameters:
  mode: { type: [polling, wal], about: how the CDC service reads the table }
  slot: { type: text, about: the CDC service's replication slot }
recognize:
  # Eventuate's own set-up makes slots in either mode, so only a slot in use tells.
  query: >-
    select 'wal' as mode, slot_name::text as slot from pg_replication_slots
    where database = current_database() and plugin = 'wal2json' and slot_name like 'eventuate%' and active
    order by 2 limit 1
sideTables:
  - {
      name: ^received_messages$,
      columns: [consumer_id, message_id, creation_time],
      holds: deduplication records,
    }

source:
  columns:
    createdAt: { column: creation_time, epoch: ms }
    messageId: nullif(id, '')
    type: destination
    payload: payload
    headers: headers
  states:
    pending: published = 0
    sent: published = 1
  replay:
    # An insert reaches either reader; an update only the polling one.
    move: { values: &reset [published = 0] }
  unavailable:
    dead: The CDC service retries without limit and records no failures.
  warnings:
    replay:
      - A consumer that has the id in its received_messages table will drop the message.

variants:
  - when: { mode: null }
    source:
      assumptions:
        - >-
          The figures take it that the CDC service polls. If it reads the WAL, it never sets `published` and
          every row looks pending. Set `with.mode` to polling or wal.
  - when: { mode: polling }
    source:
      replay: { set: *reset }
  - when: { mode: wal }
    source:
      states: null
      relay: { reads: wal }
      unavailable:
        pending: &unmarked The CDC service reads the WAL and marks no row. Its replication slot shows how far behind it is.
        sent: *unmarked
        discard: A committed row is already in the WAL, so deleting it would not stop its delivery.
        purge: >-
          No row says whether it was delivered, though each is in the WAL. To purge by age,
          set `states.sent` to true and `unavailable.purge` to null.
  - given: slot
    source:
      relay: { slot: '{{slot.text}}' }
