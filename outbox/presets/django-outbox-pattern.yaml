library: django-outbox-pattern
version: 3.1.0
evidence: read
table: published
columns: [id, version, destination, body, headers, added, expires_at, retry, status]
parameters:
  cleanupAfter: { type: duration, default: 30d, about: the application's DAYS_TO_KEEP_DATA }
sideTables:
  - { name: ^received$, columns: [msg_id, body, added, expires_at, status], holds: deduplication records }

source:
  columns:
    createdAt: added
    messageId: id
    type: destination
    schemaVersion: version
    attempts: retry
    error: case when status = 1 and expires_at < now() then 'Expired before it was published' end
    payload: body
    headers: headers
  states:
    pending: status = 1 and expires_at >= now()
    # The publisher never looks at an expired row again, and leaves its status alone.
    dead: status = -1 or status = 1 and expires_at < now()
    sent: status = 2
  replay:
    set:
      - status = 1
      - retry = 0
      - expires_at = now() + interval '1 day'
      # The library deletes by this age whatever the status.
      - added = greatest(added, now() - {{cleanupAfter}} * 0.9)
    from:
      retrying: { unavailable: 'The publisher retries in memory, so there is no due time to bring forward.' }
  warnings:
    replay:
      - A message that is not published within a day expires again. The publisher sends in no particular order.
      - The library deletes any row {{cleanupAfter.text}} after it was added, so a row near that age is given a later time.
