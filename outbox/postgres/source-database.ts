import type { SourceSettings } from '@/contract/config/source';
import { connect, type Connection, type Timeouts, type Transaction } from './connection';
import { type Mapping, resolveMapping } from './mapping';

/** What each part of the PostgreSQL `Outbox` works with. */
export interface SourceDatabase {
  settings: SourceSettings;
  connection: Connection;
  /** A read-only transaction, with the mapping as the catalog lately described it. */
  read<T>(work: (transaction: Transaction, mapping: Mapping) => Promise<T>, timeouts?: Timeouts): Promise<T>;
}

const mappingLifetimeMs = 30_000;

/** Connects on first use, so a source that is down holds nothing up. */
export function openDatabase(settings: SourceSettings): SourceDatabase {
  const connection = connect(settings);
  let cached: { mapping: Mapping; until: number } | undefined;
  return {
    settings,
    connection,
    async read(work, timeouts) {
      try {
        return await connection.read(async (transaction) => {
          if (!cached || cached.until < Date.now()) {
            cached = {
              mapping: await resolveMapping(transaction, settings),
              until: Date.now() + mappingLifetimeMs,
            };
          }
          return work(transaction, cached.mapping);
        }, timeouts);
      } catch (error) {
        // The owner may have changed the table.
        cached = undefined;
        throw error;
      }
    },
  };
}
