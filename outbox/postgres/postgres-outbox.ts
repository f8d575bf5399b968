import type { Outbox } from '@/outbox/outbox';
import { postgresBatches } from './changes/postgres-batches';
import { postgresChanges } from './changes/postgres-changes';
import { postgresUndoing } from './changes/postgres-undoing';
import { postgresSweeps } from './purge/postgres-sweeps';
import type { SourceDatabase } from './source-database';

export function postgresOutbox(database: SourceDatabase): Outbox {
  return {
    changes: postgresChanges(database),
    sweeps: postgresSweeps(database),
    undoing: postgresUndoing(database),
    batches: postgresBatches(database),
    close: () => database.connection.close(),
  };
}
