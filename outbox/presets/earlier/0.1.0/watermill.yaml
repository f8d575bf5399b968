# The mapping as released. Stored approvals are recognized by its hash, so never edit it.
library: watermill-sql
version: 4.1.2
evidence: read
table: watermill_{{topic.text}}
parameters:
  topic:
    type: text
    required: true
    about: the topic, whose table is watermill_TOPIC
  adapter:
    type:
      - default
      - queue
    default: default
    about: the schema adapter; the queue's table has an acked column
  consumerGroup:
    type: text
    about: one consumer group, in place of the one that is furthest behind
  offsets:
    type: name
    default: watermill_offsets_{{topic.text}}
    about: the name of the topic's offsets table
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
  - when:
      adapter: queue
    source:
      states:
        pending: not acked
        sent: acked
      replay:
        set:
          - acked = false
  - when:
      adapter: default
    source:
      relay:
        reads: cursor
      replay:
        copy:
          values:
            - transaction_id = pg_current_xact_id()
            - created_at = now()
          omit:
            - offset
          set:
            - uuid = uuid
  - when:
      adapter: default
      consumerGroup: null
    source:
      states:
        pending: (transaction_id, "offset") > ( coalesce((select last_processed_transaction_id from
          {{schema}}.{{offsets}} order by 1 limit 1), '0'), coalesce((select coalesce(offset_acked, 0) from
          {{schema}}.{{offsets}} order by last_processed_transaction_id, 1 limit 1), 0))
        sent:
          (transaction_id, "offset") <= ( select last_processed_transaction_id, coalesce(offset_acked, 0) from
          {{schema}}.{{offsets}} order by 1, 2 limit 1)
  - when:
      adapter: default
    given: consumerGroup
    source:
      states:
        pending: (transaction_id, "offset") > ( coalesce((select last_processed_transaction_id from
          {{schema}}.{{offsets}} where consumer_group = {{consumerGroup}}), '0'), coalesce((select
          offset_acked from {{schema}}.{{offsets}} where consumer_group = {{consumerGroup}}), 0))
        sent:
          (transaction_id, "offset") <= ( select last_processed_transaction_id, coalesce(offset_acked, 0) from
          {{schema}}.{{offsets}} where consumer_group = {{consumerGroup}})
      unavailable:
        purge: Another consumer group may not have read these rows. Purge through a source with no `consumerGroup`.
