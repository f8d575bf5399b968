library: DotNetCore.CAP
version: 10.0.1
evidence: read
schema: cap
table: published
columns: [Id, Version, Name, Content, Retries, Added, ExpiresAt, StatusName]
parameters:
  maxRetries: { type: count, default: 50, about: the application's FailedRetryCount }
  version: { type: text, about: "the application's Version option, to leave out the rows of others" }
sideTables:
  - {
      name: ^received$,
      columns: [Id, Group, Content, StatusName],
      holds: messages that consumers have received,
    }

source:
  columns:
    createdAt: '"Added"'
    # For these two statuses ExpiresAt is the due time.
    dueAt: case when "StatusName" in ('Delayed', 'Queued') then "ExpiresAt" end
    # CAP queues the message anew from then on.
    leaseUntil: case when "StatusName" = 'Queued' then "ExpiresAt" + interval '1 minute' end
    messageId: '"Id"'
    type: '"Name"'
    attempts: '"Retries"'
    # Only the header's own string is read as JSON, so that one odd row cannot fail the query.
    error: >-
      replace(substring("Content" from '"cap-exception": ?("(?:[^"\\[:cntrl:]]|\\["\\/bfnrt]|\\u[0-9A-Fa-f]{4})*")'),
      '\u0000', '\uFFFD')::json #>> '{}'
    payload: '"Content"'
  states:
    pending: >-
      "StatusName" in ('Scheduled', 'Delayed') or "StatusName" = 'Failed' and "Retries" < {{maxRetries}}
    # Within a minute of its due time a delayed message is held in memory, and its row is not read again.
    inFlight: >-
      "StatusName" = 'Queued'
    dead: >-
      "StatusName" = 'Failed' and "Retries" >= {{maxRetries}}
    sent: >-
      "StatusName" = 'Succeeded'
  replay:
    set: ['"StatusName" = ''Scheduled''', '"Retries" = 0', '"ExpiresAt" = null']
    from:
      retrying: { unavailable: CAP has no due time to bring forward. It retries every minute. }
      inFlight: { unavailable: CAP takes a queued message up again by itself once it is a minute late. }
  unavailable:
    discard.inFlight: CAP sends a queued message from memory, so deleting its row would not stop it.
  assumptions:
    - A failed message is dead after {{maxRetries}} retries. If FailedRetryCount differs, set `with.maxRetries`.
    - CAP writes the local time of the application's host. If that is not UTC, set `timezone`.
  warnings:
    replay:
      - CAP takes up to 200 rows a minute, in no order, and only those of its own Version that are over 4 minutes old.
      - A message over 15 days old that fails once more is deleted by CAP's collector within minutes.

variants:
  - given: version
    doubt:
      if: exists (select from {{table}}) and not exists (select from {{table}} where "Version" = {{version}})
      say: No row has the Version "{{version.text}}", so this source is empty. Check `with.version`.
    source:
      where: '"Version" = {{version}}'
