library: gruelbox transaction-outbox
version: 7.0.715
evidence: read
table: txno_outbox
columns: [id, invocation, nextattempttime, lastattempttime, attempts, blocked, processed, version, topic, seq]

source:
  columns:
    dueAt: nextattempttime
    finishedAt: lastattempttime
    messageId: id
    type: >-
      substring(invocation from '"c":"([^"]*)"') || '.' || substring(invocation from '"m":"([^"]*)"')
    aggregate: nullif(topic, '*')
    sequence: seq
    attempts: attempts
    payload: invocation
  states:
    pending: processed = false and blocked = false
    dead: processed = false and blocked = true
    sent: processed = true
  # A flush postpones a task without counting an attempt, and leaves only this mark.
  neverTried: lastattempttime is null and coalesce(attempts, 0) = 0
  relay: { deletesOnSuccess: true }
  replay:
    # The library's own unblock.
    set: [attempts = 0, blocked = false]
    from:
      retrying: { set: [nextattempttime = now()] }
      sent: { unavailable: A processed row is kept only to refuse a second request with its uniqueRequestId. }
  assumptions:
    - Times are in the JVM's zone. If that is not UTC, set `timezone`.
    - Only tasks with a uniqueRequestId are kept once processed, so the sent rows are not all that ran.
  unavailable:
    createdAt: The library does not record when a task was written.
    error: The library stores no error text.
  warnings:
    replay:
      - An unblocked task waits for the next attempt time that it already has.
    discard: &deduplication
      - Deleting a row frees its uniqueRequestId, so the same request would be accepted again.
    purge: *deduplication
