import type { SourceSettings } from '@/contract/config/source';
import type { Connection, ConnectionSettings, Timeouts, Transaction } from './connection';
import { type Mapping, resolveMapping } from './mapping';

export type Connect = (settings: ConnectionSettings) => Connection;

/** What each part of the PostgreSQL `Outbox` works with. */
export interface SourceDatabase {
  settings: SourceSettings;
  connection: Connection;
  /** For an inbox or a check, which may be in another database. */
  connect: Connect;
  /** A read-only transaction, with the mapping as the catalog lately described it. */
  read<T>(work: (transaction: Transaction, mapping: Mapping) => Promise<T>, timeouts?: Timeouts): Promise<T>;
}

const mappingLifetimeMs = 30_000;

/** Connects on first use, so a source that is down holds nothing up. */
export function openDatabase(settings: SourceSettings, connect: Connect): SourceDatabase {
  const connection = connect(settings);
  let cached: Mapping | undefined;
  // Dropped on time and not on next use, or a thousand sources would each keep theirs.
  let expiry: NodeJS.Timeout | undefined;
  return {
    settings,
    connection,
    connect,
    async read(work, timeouts) {
      try {
        return await connection.read(async (transaction) => {
          if (cached) return work(transaction, cached);
          const mapping = (cached = await resolveMapping(transaction, settings));
          clearTimeout(expiry);
          expiry = setTimeout(() => (cached = undefined), mappingLifetimeMs).unref();
          return work(transaction, mapping);
        }, timeouts);
      } catch (error) {
        // The owner may have changed the table.
        cached = undefined;
        throw error;
      }
    },
  };
}
