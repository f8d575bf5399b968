library: MassTransit
version: 8.5.8
evidence: read
table: OutboxMessage
parameters:
  naming:
    {
      type: [PascalCase, snake_case],
      default: PascalCase,
      about: how Entity Framework names tables and columns,
    }
sideTables:
  - { name: ^OutboxStates?$, columns: [OutboxId, LockId, LastSequenceNumber], holds: the relay's cursors }
  - {
      name: ^outbox_states?$,
      columns: [outbox_id, lock_id, last_sequence_number],
      holds: the relay's cursors,
    }
  - { name: ^InboxStates?$, columns: [MessageId, ConsumerId, LockId], holds: deduplication records }
  - { name: ^inbox_states?$, columns: [message_id, consumer_id, lock_id], holds: deduplication records }

source:
  relay: { reads: cursor, deletesOnSuccess: true }
  assumptions:
    - Only the bus outbox is shown. Rows with no outbox id belong to a consumer, which sends them itself.
  unavailable:
    dead: MassTransit retries without limit and records no failures.
    sent: MassTransit deletes a message once it is sent.
    replay: MassTransit retries every message without limit, so there is nothing to replay.
    purge: Every row is an unsent message.
  warnings:
    discard:
      - These messages have not been sent. The others of their transaction will be sent without them.

variants:
  - when: { naming: PascalCase }
    columns:
      [
        SequenceNumber,
        MessageId,
        OutboxId,
        InboxMessageId,
        SentTime,
        CorrelationId,
        MessageType,
        Body,
        Headers,
      ]
    source:
      where: '"OutboxId" is not null'
      columns:
        # Despite its name, the time of writing.
        createdAt: '"SentTime"'
        messageId: '"MessageId"'
        type: '"MessageType"'
        sequence: '"SequenceNumber"'
        correlationId: '"CorrelationId"'
        payload: '"Body"'
        headers: '"Headers"'
      states:
        pending: >-
          exists (select from {{schema}}."OutboxState" _oc_state
          where _oc_state."OutboxId" = {{table}}."OutboxId" and _oc_state."Delivered" is null
          and "SequenceNumber" > coalesce(_oc_state."LastSequenceNumber", 0))
  - when: { naming: snake_case }
    columns:
      [
        sequence_number,
        message_id,
        outbox_id,
        inbox_message_id,
        sent_time,
        correlation_id,
        message_type,
        body,
        headers,
      ]
    table: outbox_message
    source:
      where: outbox_id is not null
      columns:
        createdAt: sent_time
        messageId: message_id
        type: message_type
        sequence: sequence_number
        correlationId: correlation_id
        payload: body
        headers: headers
      states:
        pending: >-
          exists (select from {{schema}}.outbox_state _oc_state
          where _oc_state.outbox_id = {{table}}.outbox_id and _oc_state.delivered is null
          and sequence_number > coalesce(_oc_state.last_sequence_number, 0))
