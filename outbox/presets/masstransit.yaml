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
  stateTable: { type: name, about: 'the table of the OutboxState entity, if it is not named after it' }
recognize:
  # The table that the messages refer to, or else the one whose name is most like theirs.
  query: >-
    select nullif(nullif(relname::text, 'OutboxState'), 'outbox_state') as "stateTable"
    from pg_class _oc_state, to_regclass(format('%I.%I', {{schema.literal}}, {{table.literal}})) _oc_messages
    where relnamespace = to_regnamespace(quote_ident({{schema.literal}})) and relkind in ('r', 'p')
      and 3 = (select count(*) from pg_attribute where attrelid = _oc_state.oid
               and lower(replace(attname, '_', '')) in ('outboxid', 'lockid', 'lastsequencenumber'))
    order by exists (select from pg_constraint where conrelid = _oc_messages and confrelid = _oc_state.oid) desc,
      lower(relname) = replace(lower({{table.literal}}), 'message', 'state') desc, relname
    limit 1
sideTables:
  - { name: '', columns: [OutboxId, LockId, LastSequenceNumber], holds: the relay's cursors }
  - { name: '', columns: [outbox_id, lock_id, last_sequence_number], holds: the relay's cursors }
  - { name: '', columns: [MessageId, ConsumerId, LockId, ReceiveCount], holds: deduplication records }
  - { name: '', columns: [message_id, consumer_id, lock_id, receive_count], holds: deduplication records }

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
      - >-
        A restore can fail on OutboxId: MassTransit deletes a transaction's outbox state once its other messages
        are sent, and the foreign key then refuses the row.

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
  - when: { naming: PascalCase }
    given: stateTable
    source:
      states:
        pending: >-
          exists (select from {{schema}}.{{stateTable}} _oc_state
          where _oc_state."OutboxId" = {{table}}."OutboxId" and _oc_state."Delivered" is null
          and "SequenceNumber" > coalesce(_oc_state."LastSequenceNumber", 0))
  - when: { naming: snake_case }
    given: stateTable
    source:
      states:
        pending: >-
          exists (select from {{schema}}.{{stateTable}} _oc_state
          where _oc_state.outbox_id = {{table}}.outbox_id and _oc_state.delivered is null
          and sequence_number > coalesce(_oc_state.last_sequence_number, 0))
