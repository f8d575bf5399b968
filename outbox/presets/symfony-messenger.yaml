library: Symfony Messenger's Doctrine transport
version: 7.0.4
evidence: read
table: messenger_messages
columns: [id, body, headers, queue_name, created_at, available_at, delivered_at]
parameters:
  queue: { type: text, default: default, about: the queue_name that a replay sends to }
  failedQueue: { type: text, default: failed, about: the failure transport's queue_name }
  redeliverTimeout: { type: duration, default: 1h, about: the transport's redeliver_timeout }
recognize:
  query: >-
    select mode() within group (order by queue_name) filter (where queue_name !~* 'fail|dead') as queue,
      mode() within group (order by queue_name) filter (where queue_name ~* 'fail|dead') as "failedQueue"
    from (select queue_name from {{table}} limit 10000) _oc_sample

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
    pending: queue_name <> {{failedQueue}} and (delivered_at is null or delivered_at < now() - {{redeliverTimeout}})
    inFlight: queue_name <> {{failedQueue}} and delivered_at >= now() - {{redeliverTimeout}}
    dead: queue_name = {{failedQueue}}
  # A row's due time never moves, since each retry is a new row.
  neverTried: true
  relay: { deletesOnSuccess: true }
  replay:
    # A moved message that fails again is deleted for good, as it is stamped as already sent to the failure transport.
    copy:
      values:
        - queue_name = {{queue}}
        # The columns round to seconds, and a worker woken too early sleeps for another minute.
        - created_at = date_trunc('second', now())
        - available_at = date_trunc('second', now())
        - delivered_at = null
      omit: [id]
      set: [created_at = created_at]
    from:
      inFlight: { set: [delivered_at = null] }
    notify: { channel: '{{table.text}}', payload: '{{queue.text}}' }
  assumptions:
    - Dead messages are those in the queue "{{failedQueue.text}}". If the failure transport has another, set `with.failedQueue`.
    - Symfony writes UTC from 6.3, and PHP's local time before that. For the latter, set `timezone`.
  unavailable:
    sent: Messenger deletes a message once it is handled.
    delivery: Messenger also deletes a copy that fails again.
    attempts: Each retry is a new row, with its count inside the serialized message.
  warnings:
    replay:
      - A copy goes to the queue "{{queue.text}}" and the failed row stays. Discard it once you know that the copy was handled.
      - A copy that fails again is deleted and does not return to the failed queue, so "gone" does not prove success.
