library: the NestJS outbox
version: (@nestjs/outbox's sample 52ed49b)
evidence: read
table: outbox_messages
parameters:
  package:
    {
      type: [nestjs, fullstackhouse],
      default: nestjs,
      about: '@nestjs/outbox, or @fullstackhouse/nestjs-outbox',
    }
  deadLetters:
    { type: name, default: outbox_dead_letters, about: the name of @nestjs/outbox's dead-letter table }
sideTables:
  - name: ''
    columns:
      [id, seq, topic, payload, headers, key, created_at, attempts, last_error, history, reason, failed_at]
    holds: dead letters, which are shown with their outbox
  - { name: ^outbox_inbox$, columns: [consumer, message_id, processed_at], holds: deduplication records }

source:
  relay: { deletesOnSuccess: true }
  unavailable:
    sent: The library deletes a message once it is delivered.

variants:
  - when: { package: nestjs }
    columns:
      [
        seq,
        id,
        topic,
        payload,
        headers,
        key,
        created_at,
        available_at,
        attempts,
        last_error,
        history,
        lease_owner,
        lease_until,
      ]
    source:
      # The key that both tables have, so that a replayed message can be followed if it dies again.
      key: [id]
      columns:
        createdAt: created_at
        dueAt: available_at
        leaseUntil: lease_until
        messageId: id
        type: topic
        aggregate: key
        sequence: seq
        attempts: attempts
        error: last_error
        payload: payload
        headers: headers
      states:
        pending: lease_until is null or lease_until <= now()
        inFlight: lease_until > now()
        dead:
          table: '{{schema}}.{{deadLetters}}'
          columns: { finishedAt: failed_at }
      replay:
        move: { values: [available_at = now(), attempts = 0] }
        from:
          retrying: { set: [available_at = now()] }
          inFlight: { set: [lease_owner = null, lease_until = null] }
      warnings:
        replay:
          - A message keeps its id and its seq, so it goes ahead of later messages of its key. An inbox that has the id will drop it.
  - when: { package: fullstackhouse }
    version: 4.1.2
    evidence: run
    table: outbox_transport_event
    columns:
      [id, event_name, event_payload, delivered_to_listeners, inserted_at, attempt_at, retry_count, status]
    source:
      columns:
        createdAt: { column: inserted_at, epoch: ms }
        dueAt: { column: attempt_at, epoch: ms }
        messageId: id
        type: event_name
        attempts: retry_count
        payload: event_payload
      states:
        pending: status = 'pending'
        dead: status = 'failed'
      replay:
        set:
          - status = 'pending'
          - retry_count = 0
          # A failed row has none, and the poller would never find it.
          - &dueNow attempt_at = (extract(epoch from now()) * 1000)::bigint
        from:
          retrying: { set: [*dueNow] }
      unavailable:
        error: The library stores no error text.
      warnings:
        replay:
          - Listeners that have already received an event are not called again.
