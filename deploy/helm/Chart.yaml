apiVersion: v2
name: outbox-console
description: Says why a PostgreSQL outbox is stuck, and repairs it safely.
version: 0.1.0
