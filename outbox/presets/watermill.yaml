library: watermill-sql
version: 4.1.2
evidence: read
table: watermill_{{topic.text}}
columns: [offset, uuid, created_at, payload, metadata]
parameters:
  topic: { type: text, required: true, about: 'the topic, whose table is watermill_TOPIC' }
  adapter:
    {
      type: [default, queue],
      default: default,
      about: the schema adapter; the queue's table has an acked column,
    }
  consumerGroup: { type: text, about: 'one consumer group, in place of the one that is furthest behind' }
  offsets:
    { type: name, default: 'watermill_offsets_{{topic.text}}', about: the name of the topic's offsets table }
recognize:
  query: select regexp_replace({{table.literal}}, '^watermill_', '') as topic
sideTables:
  - {
      name: '',
      columns: [consumer_group, offset_acked, last_processed_transaction_id],
      holds: consumer groups' cursors,
    }

source:
  columns:
    createdAt: created_at
    messageId: uuid
    sequence: '"offset"'
    payload: payload
    headers: metadata
  unavailable:
    dead: Watermill delivers a message until it is acknowledged, and records no failures.

variants:
  - when: { adapter: queue }
    columns: [acked]
    source:
      columns:
        # Read as text, so that one odd row cannot fail the query.
        dueAt: >-
          substring(metadata::text from '"_watermill_delayed_until": ?"(\d{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\d|3[01])T(?:[01]\d|2[0-3])(?::[0-5]\d){2}(?:\.\d+)?(?:Z|[+-](?:0\d|1[0-4]):[0-5]\d))"')::timestamptz
      # The poison queue and the requeuer delay a message that has failed, and leave these keys.
      neverTried: metadata::text !~ '"(reason_poisoned|_watermill_requeuer_retries)"'
      states:
        pending: not acked
        sent: acked
      replay:
        set: [acked = false]
  - when: { adapter: default }
    columns: [transaction_id]
    source:
      relay: { reads: cursor }
      replay:
        copy:
          # Under its old transaction id a copy would lie behind every cursor.
          values: [transaction_id = pg_current_xact_id(), created_at = now()]
          omit: [offset]
          set: [uuid = uuid]
      assumptions:
        - Times are in the zone of the publisher's session. If that is not UTC, set `timezone`.
      warnings:
        replay:
          - Each message is appended again with the same uuid, and every consumer group receives it.
        discard:
          - The message is removed for every consumer group that has not yet read it. A restore cannot bring it back in front of a cursor that has passed it.
        purge:
          - A consumer group that subscribes later starts from the oldest row left.
  - when: { adapter: default, consumerGroup: null }
    source:
      states:
        # Either half is 0 where no group has subscribed yet, as a new group's cursor would be.
        pending: >-
          (transaction_id, "offset") > (
          coalesce((select last_processed_transaction_id from {{schema}}.{{offsets}} order by 1 limit 1), '0'),
          coalesce((select coalesce(offset_acked, 0) from {{schema}}.{{offsets}} order by last_processed_transaction_id, 1 limit 1), 0))
        sent: >-
          (transaction_id, "offset") <= (
          select last_processed_transaction_id, coalesce(offset_acked, 0) from {{schema}}.{{offsets}} order by 1, 2 limit 1)
      assumptions:
        - A message is pending until every consumer group has acknowledged it. `with.consumerGroup` follows one group.
  - when: { adapter: default }
    given: consumerGroup
    doubt:
      if: not exists (select from {{schema}}.{{offsets}} where consumer_group = {{consumerGroup}})
      say: No consumer group "{{consumerGroup.text}}" has subscribed, so every row counts as pending. Check `with.consumerGroup`.
    source:
      states:
        pending: >-
          (transaction_id, "offset") > (
          coalesce((select last_processed_transaction_id from {{schema}}.{{offsets}} where consumer_group = {{consumerGroup}}), '0'),
          coalesce((select offset_acked from {{schema}}.{{offsets}} where consumer_group = {{consumerGroup}}), 0))
        sent: >-
          (transaction_id, "offset") <= (
          select last_processed_transaction_id, coalesce(offset_acked, 0) from {{schema}}.{{offsets}} where consumer_group = {{consumerGroup}})
      unavailable:
        purge: Another consumer group may not have read these rows. Purge through a source with no `consumerGroup`.
