import type { Outbox } from '@/outbox/outbox';
import { addressOf } from './address';
import { postgresArchived } from './archived/postgres-archived';
import { postgresResending } from './archived/postgres-resending';
import { postgresBatches } from './changes/postgres-batches';
import { postgresChanges } from './changes/postgres-changes';
import { postgresUndoing } from './changes/postgres-undoing';
import { runChecks } from './doctor/run-checks';
import { postgresHealth } from './health/postgres-health';
import { currentIncarnation } from './incarnation';
import { postgresMessages } from './messages/postgres-messages';
import { postgresPartitions } from './partitions/postgres-partitions';
import { postgresHolds } from './purge/postgres-holds';
import { postgresSweeps } from './purge/postgres-sweeps';
import { postgresReconciliation } from './reconciliation/postgres-reconciliation';
import type { SourceDatabase } from './source-database';

export function postgresOutbox(database: SourceDatabase): Outbox {
  return {
    address: addressOf(database.settings.url),
    incarnation: (changeSummary) => currentIncarnation(database, changeSummary),
    changes: postgresChanges(database),
    sweeps: postgresSweeps(database),
    partitions: postgresPartitions(database),
    holds: postgresHolds(database),
    undoing: postgresUndoing(database),
    archived: postgresArchived(database),
    resending: postgresResending(database),
    batches: postgresBatches(database),
    health: postgresHealth(database),
    messages: postgresMessages(database),
    reconciliation: postgresReconciliation(database),
    doctor: (demand) => runChecks(database, demand),
    close: () => database.connection.close(),
  };
}
