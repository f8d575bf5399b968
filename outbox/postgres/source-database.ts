import type { SourceSettings } from '@/contract/config/source';
import { readColumnsVersion } from './catalog';
import type { Connection, ConnectionSettings, Timeouts, Transaction } from './connection';
import { type Mapping, resolveMapping } from './mapping';

export type Connect = (settings: ConnectionSettings) => Connection;

/** What each part of the PostgreSQL `Outbox` works with. */
export interface SourceDatabase {
  settings: SourceSettings;
  connection: Connection;
  /** For an inbox or a check, which may be in another database. */
  connect: Connect;
  /** A read-only transaction, with a mapping that has the tables' present columns. */
  read<T>(work: (transaction: Transaction, mapping: Mapping) => Promise<T>, timeouts?: Timeouts): Promise<T>;
}

const mappingLifetimeMs = 30_000;

/** Connects on first use, so a source that is down holds nothing up. */
export function openDatabase(settings: SourceSettings, connect: Connect): SourceDatabase {
  const connection = connect(settings);
  const ownTables = Object.values(settings.states).flatMap((rows) =>
    typeof rows === 'object' ? [rows.table] : [],
  );
  const tables = [...new Set([settings.table, ...ownTables])];
  let cached: { mapping: Mapping; version: string } | undefined;
  // Dropped on time and not on next use, or a thousand sources would each keep theirs.
  let expiry: NodeJS.Timeout | undefined;
  return {
    settings,
    connection,
    connect,
    async read(work, timeouts) {
      try {
        return await connection.read(async (transaction) => {
          const version = await readColumnsVersion(transaction, tables);
          if (cached?.version === version) return work(transaction, cached.mapping);
          const mapping = await resolveMapping(transaction, settings);
          cached = { mapping, version };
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
