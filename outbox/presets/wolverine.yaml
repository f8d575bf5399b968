library: Wolverine
version: 6.29.2
evidence: read
schema: wolverine
table: wolverine_outgoing_envelopes
columns: [id, owner_id, body, attempts, message_type]
parameters:
  box:
    { type: [outgoing, incoming], default: outgoing, about: 'the outbox with the dead letters, or the inbox' }
  timestamp:
    {
      type: [true, false],
      default: false,
      about: whether OutboxStaleTime or InboxStaleTime has added that column,
    }
  archivedAt:
    {
      type: [true, false],
      default: false,
      about: 'whether dead letters have archived_at and failed_at, as from 6.54',
    }
  replayBy:
    {
      type: [move, mark],
      default: move,
      about: 'moving a dead letter to the inbox, or marking it for Wolverine to move',
    }
recognize:
  query: >-
    select case when {{table.literal}} !~ 'incoming' and exists (select from pg_attribute where attname = 'archived_at'
        and attrelid = to_regclass(format('%I.wolverine_dead_letters', {{schema.literal}}))) then 'true' end as "archivedAt",
      case when {{table.literal}} !~ 'incoming'
        and to_regclass(format('%I.wolverine_incoming_envelopes', {{schema.literal}})) is null then 'mark' end as "replayBy"
sideTables:
  - name: ^wolverine_dead_letters$
    columns: [id, body, message_type, exception_type, exception_message, sent_at, replayable]
    holds: dead letters, which are shown with the outgoing envelopes
  - {
      name: ^wolverine_(?!incoming_envelopes$),
      columns: [id, body, message_type, keep_until],
      holds: a queue or a part of the inbox,
    }
  - { name: ^wolverine_control_queue$, columns: [id, node_id, body], holds: messages between nodes }

source:
  columns:
    messageId: id
    type: message_type
    attempts: attempts
    payload: body
  unavailable:
    createdAt: Wolverine records when an envelope was written only with OutboxStaleTime or InboxStaleTime.
  warnings:
    replay:
      - A released envelope is sent or handled twice if the node that owned it is still alive.

variants:
  - when: { box: outgoing }
    columns: [destination, deliver_by]
    source:
      states:
        pending: owner_id = 0
        inFlight: owner_id <> 0
        dead:
          table: &deadLetters '{{schema}}.wolverine_dead_letters'
          where: replayable is not true
          columns:
            createdAt: sent_at
            error: &error "nullif(concat_ws(': ', exception_type, exception_message), '')"
      markedForReplay: replayable
      relay: { deletesOnSuccess: true }
      replay:
        # Wolverine's own move inserts the marked rows and then deletes them, and can lose one that is marked in between.
        move:
          into: '{{schema}}.wolverine_incoming_envelopes'
          values: [status = 'Incoming', owner_id = 0, attempts = 0, execution_time = null]
        delivered: status = 'Handled'
        from:
          inFlight: { set: [owner_id = 0] }
          retrying: { unavailable: An outgoing envelope with no owner is already due. }
      assumptions:
        - >-
          The backlog is outgoing envelopes, and dead letters that are marked replayable. Local queues, scheduled messages
          and replayed dead letters wait in the inbox, which is a source of its own, with `with.box` set to incoming.
      unavailable:
        delivery.dead: Wolverine removed it, and it was not seen as handled.
        delivery.inFlight: Wolverine also deletes an envelope that has expired.
        sent: Wolverine deletes an envelope once it is sent.
  - when: { box: incoming }
    table: wolverine_incoming_envelopes
    columns: [status, execution_time, received_at, keep_until]
    source:
      columns:
        dueAt: case when status = 'Scheduled' then execution_time end
      states:
        pending: status = 'Scheduled' or status = 'Incoming' and owner_id = 0
        inFlight: status = 'Incoming' and owner_id <> 0
        sent: status = 'Handled'
      replay:
        set: [owner_id = 0]
        from:
          retrying: { set: [execution_time = now()] }
          sent: { unavailable: A handled envelope is kept only to refuse a second copy of it. }
      assumptions:
        - This is the inbox, with local queues and scheduled messages. Its dead letters are shown with the outgoing envelopes.
      unavailable:
        dead: Dead letters are shown with the outgoing envelopes, so that none is counted twice.
        purge: A handled envelope stops its message from being handled twice, and Wolverine removes it within minutes.
  - when: { timestamp: true }
    columns: [timestamp]
    source:
      columns: { createdAt: '"timestamp"' }
      assumptions:
        - The application's sessions are in UTC. In another zone, Wolverine's default for `timestamp` is off by that zone's offset.
  - when: { timestamp: false }
    columns: []
  - when: { box: outgoing, archivedAt: true }
    version: '6.54'
    source:
      states:
        dead:
          where: replayable is not true and archived_at is null
          # Rows that failed before the column was added have none.
          columns: { createdAt: 'coalesce(failed_at, sent_at)' }
        discarded:
          table: *deadLetters
          where: replayable is not true and archived_at is not null
          columns: { createdAt: sent_at, finishedAt: archived_at, error: *error }
      assumptions:
        - Dead letters that Wolverine has archived are shown as discarded.
  - when: { box: outgoing, archivedAt: true, replayBy: move }
    source:
      warnings:
        replay:
          - Wolverine's history table is left alone, so its replay_count does not include this replay.
  - when: { box: outgoing, archivedAt: false }
    doubt:
      if: >-
        exists (select from pg_attribute where attname = 'archived_at'
        and attrelid = to_regclass(format('%I.wolverine_dead_letters', {{schema.literal}})))
      say: Dead letters that Wolverine has archived count as dead, and a replay would take them. Set `with.archivedAt` to true.
  - when: { box: outgoing, replayBy: mark }
    source:
      replay:
        set: [replayable = true]
      unavailable:
        delivery.dead: Wolverine deletes a dead letter when it moves it to its inbox, before any handler runs.
      warnings:
        replay:
          - A dead letter is only marked replayable. Wolverine then moves it to its inbox, which the receipt does not follow.
          - Up to 6.54, Wolverine can lose a dead letter that is marked while it is moving others.
