library: pgmq
version: 1.11.1
evidence: run
schema: pgmq
table: q_{{queue.text}}
columns: [msg_id, read_ct, enqueued_at, vt, message]
parameters:
  queue: { type: text, required: true, about: 'the queue, in lower case, whose table is q_QUEUE' }
  archive: { type: name, default: 'a_{{queue.text}}', about: the name of the queue's archive table }
  headers: { type: [true, false], default: true, about: whether the tables have that column }
recognize:
  unlessColumn: ^archived_at$
  query: select regexp_replace({{table.literal}}, '^q_', '') as queue
sideTables:
  - name: ''
    columns: [msg_id, read_ct, enqueued_at, archived_at, vt, message]
    holds: archived messages, which are shown with their queue

source:
  columns:
    createdAt: enqueued_at
    dueAt: vt
    leaseUntil: vt
    messageId: msg_id
    attempts: read_ct
    payload: message
  states:
    pending: read_ct = 0 or vt <= now()
    inFlight: read_ct > 0 and vt > now()
    sent:
      table: '{{schema}}.{{archive}}'
      # The archive of a partitioned queue has no primary key.
      key: [msg_id]
      columns: { finishedAt: archived_at }
  relay: { deletesOnSuccess: true }
  replay:
    set: [vt = now()]
    from:
      retrying: { unavailable: A message whose visibility timeout has passed can be read already. }
      sent:
        move: { values: [vt = now(), read_ct = 0] }
  assumptions:
    - A message that a consumer has deleted or archived counts as sent. Some consumers also archive those that they give up on.
    - A message that was read is in flight until its visibility timeout, whether its consumer is at work or has failed.
  unavailable:
    dead: pgmq offers a message until a consumer deletes or archives it, and records no failures.
    error: pgmq stores no error text.
  warnings:
    replay:
      - A message keeps its msg_id, so it is read before newer ones.

variants:
  - when: { headers: true }
    columns: [headers]
    source:
      columns: { headers: headers }
  - when: { headers: false }
    columns: []
