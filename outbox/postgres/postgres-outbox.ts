import type { Outbox } from '@/outbox/outbox';
import type { SourceDatabase } from './source-database';

export function postgresOutbox(database: SourceDatabase): Outbox {
  return {
    close: () => database.connection.close(),
  };
}
