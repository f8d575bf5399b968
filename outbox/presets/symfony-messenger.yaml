library: Symfony Messenger's Doctrine transport
version: 5.4.53
evidence: run
table: messenger_messages
columns: [id, body, headers, queue_name, created_at, available_at, delivered_at]
parameters:
  queue: { type: text, about: the queue_name that a replay sends to }
  failedQueue: { type: texts, default: failed, about: the queue_name of each failure transport }
  redeliverTimeout: { type: duration, default: 1h, about: the transport's redeliver_timeout }
recognize:
  # A healthy table is empty, and a failed message does not name its queue. So only a sole live queue is evidence.
  query: >-
    with _oc_queues as (
      select distinct queue_name::text as name, queue_name ~* 'fail|dead' as failed
      from (select queue_name from {{table}} limit 100000) _oc_sample)
    select (select case when count(*) = 1 then min(name) else '' end from _oc_queues where not failed) as queue,
      (select case when count(*) = 1 then to_json(min(name)) else json_agg(name order by name) end
       from _oc_queues where failed) as "failedQueue"

source:
  columns:
    createdAt: created_at
    dueAt: available_at
    # delivered_at is when a worker claimed the row.
    leaseUntil: delivered_at + {{redeliverTimeout}}
    # Both are read out of the envelope: from the headers with the Symfony serializer, else from PHP's escaped body.
    type: >-
      coalesce(replace(coalesce(substring(headers from '"type":"([^"]+)"'),
      substring(body from '0message\\";O:\d+:\\"([^"]+)\\"')), '\\', '\'), queue_name)
    error: >-
      regexp_replace(coalesce(substring(headers from '.*exceptionMessage\\":\\"((?:(?!\\",\\").)*)'),
      substring(body from '.*exceptionMessage\\";s:\d+:\\"((?:(?!\\";).)*)')), '\\+(["''/])', '\1', 'g')
    payload: body
    headers: headers
  states:
    pending: queue_name <> {{failedQueue.all}} and (delivered_at is null or delivered_at < now() - {{redeliverTimeout}})
    inFlight: queue_name <> {{failedQueue.all}} and delivered_at >= now() - {{redeliverTimeout}}
    dead: queue_name = {{failedQueue.any}}
  # A retry is a new row with this stamp. A body in base64, which ends in no brace, does not show its stamps.
  neverTried: >-
    strpos(body, 'RedeliveryStamp') = 0 and strpos(headers, 'RedeliveryStamp') = 0 and (headers <> '[]' or right(body, 1) = '}')
  relay: { deletesOnSuccess: true }
  replay:
    # A moved message that fails again is deleted for good, as it is stamped as already sent to the failure transport.
    copy:
      values:
        - queue_name = 'default'
        # The columns round to seconds, and a worker woken too early sleeps for another minute.
        - &createdNow created_at = date_trunc('second', now())
        - &dueNow available_at = date_trunc('second', now())
        - delivered_at = null
      omit: [id]
      set: [created_at = created_at]
    from:
      inFlight: { set: [delivered_at = null] }
    notify: { channel: '{{table.text}}', payload: default }
  assumptions:
    - Dead messages are those whose queue_name is {{failedQueue.text}}. If a failure transport has another, list all in `with.failedQueue`.
    - Symfony writes UTC from 6.3, and PHP's local time before that. For the latter, set `timezone`.
  unavailable:
    sent: Messenger deletes a message once it is handled.
    delivery.dead: Messenger also deletes a copy that fails again.
    delivery.inFlight: Messenger also deletes a message that fails, and writes a new row for its retry.
    attempts: Each retry is a new row, with its count inside the serialized message.
  warnings:
    replay:
      - The failed row stays. Discard it only once the application shows that the copy was handled.
      - A copy that fails again is deleted and does not return to the failed queue, so "gone" does not prove success, and a canary cannot pass.

variants:
  - doubt:
      if: >-
        exists (select from (select queue_name from {{table}} limit 100000) _oc_sample
        where queue_name ~* 'fail|dead' and queue_name <> {{failedQueue.all}})
      say: Another queue is named like a failure transport's, and its rows count as backlog. Check `with.failedQueue`.
  - when: { queue: null }
    doubt:
      if: not exists (select from {{table}} where queue_name = 'default')
      say: No row shows that a worker reads the queue "default", where a replay would go. Set `with.queue`.
    source:
      warnings:
        replay:
          - No `with.queue` is set, so a copy goes to the queue "default". Unless a worker reads that queue, it stays there.
  - given: queue
    source:
      replay:
        copy:
          values: ['queue_name = {{queue}}', *createdNow, *dueNow, delivered_at = null]
        notify: { payload: '{{queue.text}}' }
      warnings:
        replay:
          - A copy of a failed message goes to the queue "{{queue.text}}".
  - when: { queue: '' }
    ask: &whichQueue >-
      The table does not show which queue a replayed message belongs in.
      Set `with.queue` to the queue_name of the transport that your workers consume.
    source:
      unavailable: { replay: *whichQueue }
      assumptions: [*whichQueue]
