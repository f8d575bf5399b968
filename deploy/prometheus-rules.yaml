groups:
  - name: outbox-console
    rules:
      - alert: OutboxOverdue
        # Not outbox_oldest_age_seconds: replayed rows keep their creation time, and would page again.
        expr: max by (source) (outbox_due_age_seconds) > 900
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: 'A message of {{ $labels.source }} has been due for {{ $value | humanizeDuration }}.'
      - alert: OutboxBacklogLarge
        expr: max by (source) (outbox_backlog_messages) > 10000
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: 'The backlog of {{ $labels.source }} is {{ $value }} messages.'
      - alert: OutboxDeadMessages
        expr: max by (source) (outbox_dead_messages) > 0
        for: 1m
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.source }} has {{ $value }} dead messages.'
      - alert: OutboxCriticalFinding
        expr: max by (source, code) (outbox_finding{severity="critical", code!="unreachable"})
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: '{{ $labels.source }} has the finding {{ $labels.code }}.'
      - alert: OutboxUndelivered
        # These rows need not be due, so OutboxOverdue can miss them.
        expr: max by (source, code) (outbox_finding{severity="warning", code=~"undelivered|poison-row|no-state"})
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.source }} has undelivered messages, with the finding {{ $labels.code }}.'
      - alert: OutboxUnreadable
        expr: max by (source) (outbox_source_up) == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: '{{ $labels.source }} cannot be read, so the other rules cannot fire for it.'
      - alert: OutboxStoreUnwritable
        expr: max by (cause) (outbox_store_problem) == 1
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: 'Outbox Console cannot write to its store ({{ $labels.cause }}), so its readings and alerts may have stopped.'
      - alert: OutboxConsoleDown
        expr: absent(outbox_source_up)
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: No Outbox Console is being scraped, or none can read its store.
