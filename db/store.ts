import { createRequire } from 'node:module';
import path from 'node:path';
import type { PgDatabase } from 'drizzle-orm/pg-core';
import { drizzle, type PostgresJsQueryResultHKT } from 'drizzle-orm/postgres-js';
import { migrate } from 'drizzle-orm/postgres-js/migrator';
import { readMigrationFiles } from 'drizzle-orm/migrator';
import postgres from 'postgres';
import { ConsoleError } from '@/contract/errors';
import { parameterTypeOf } from '@/contract/parameter-type';
import { storeFailureOf } from './store-failure';
import { createStoreMonitor, type Statement, type StoreMonitor } from './store-monitor';

/** The store, or a transaction on it. */
export type Store = PgDatabase<PostgresJsQueryResultHKT>;

export interface OpenStore {
  store: Store;
  monitor: StoreMonitor;
  close(): Promise<void>;
}

const migrationLock = 7_200;
const reconnectEveryMs = 2000;
const connection = { application_name: 'outbox-console store', DateStyle: 'ISO', TimeZone: 'UTC' };

async function migrateStore(url: string): Promise<void> {
  const packageFile = createRequire(import.meta.url).resolve('outbox-console/package.json');
  const migrationsFolder = path.join(path.dirname(packageFile), 'drizzle');
  const newestKnown = readMigrationFiles({ migrationsFolder }).at(-1)?.folderMillis ?? 0;
  // One connection, so that the lock covers the migration: replicas that start together migrate once.
  const session = postgres(url, { max: 1, connect_timeout: 10, onnotice: () => undefined, connection });
  try {
    await session`select pg_advisory_lock(${migrationLock}::bigint)`;
    await migrate(drizzle(session), { migrationsFolder });
    const newer = await session`select from drizzle.__drizzle_migrations where created_at > ${newestKnown}`;
    if (newer.length > 0)
      throw new Error('a newer release of outbox-console has migrated it. Run that release or a later one');
  } finally {
    await session.end({ timeout: 1 });
  }
}

type Observer = Pick<StoreMonitor, 'noteSuccess' | 'noteError'>;

/** The part of the driver that drizzle uses. Each parameter gets a type, and each outcome goes to the observer. */
function forDrizzle<Client extends postgres.Sql | postgres.TransactionSql>(
  client: Client,
  observer: Observer,
): Client {
  type Work = (session: postgres.TransactionSql) => unknown;
  const nested =
    (work: Work): Work =>
    (session) =>
      work(forDrizzle(session, observer));
  const typed = (value: unknown): unknown => client.typed(value, parameterTypeOf(value));

  function unsafe(text: string, values: unknown[] = [], options?: postgres.UnsafeQueryOptions): unknown {
    const query = client.unsafe(text, values.map(typed) as postgres.ParameterOrJSON<never>[], options);
    // The driver sends it in a later microtask, so drizzle can still ask for its rows as arrays.
    query.then(
      ({ count }) => observer.noteSuccess({ text, values }, count),
      (error: unknown) => observer.noteError(error, { text, values }),
    );
    return query;
  }

  /** For a commit that fails. */
  function noteAndThrow(error: unknown): never {
    if (error instanceof postgres.PostgresError) observer.noteError(error);
    throw error;
  }

  return {
    ...client,
    unsafe,
    begin: (work: Work) => (client as postgres.Sql).begin(nested(work)).catch(noteAndThrow),
    savepoint: (work: Work) => (client as postgres.TransactionSql).savepoint(nested(work)),
  };
}

/** `idleTimeoutMs` bounds how long a frozen process can hold the store's locks against the other replicas. */
export async function openStore(url: string, idleTimeoutMs: number): Promise<OpenStore> {
  try {
    await migrateStore(url);
  } catch (error) {
    const { message, code } = ((error as Error).cause ?? error) as NodeJS.ErrnoException;
    throw new ConsoleError('store-unavailable', `The store cannot be opened: ${message || code}.`);
  }
  const client = postgres(url, {
    max: 10,
    // A fast query must not queue behind a slow one on the same connection.
    max_pipeline: 1,
    connect_timeout: 5,
    // Backstops, so that connections to a server that has gone silent are replaced. Requests give up far sooner.
    queue_timeout: 30,
    query_timeout: 120,
    cancel_timeout: 1,
    backoff: () => 0.25,
    onnotice: () => undefined,
    connection: {
      ...connection,
      idle_in_transaction_session_timeout: idleTimeoutMs,
      synchronous_commit: 'on',
    },
  });
  const monitor = createStoreMonitor();
  let reconnectedAt = 0;
  function noteError(error: unknown, statement?: Statement): void {
    monitor.noteError(error, statement);
    if (storeFailureOf(error) !== 'readOnly' || Date.now() - reconnectedAt < reconnectEveryMs) return;
    // A session stays read-only after the setting is taken back, or after the address has moved to a new primary.
    reconnectedAt = Date.now();
    void client.close();
  }
  return {
    store: drizzle(forDrizzle(client, { ...monitor, noteError }), { casing: 'snake_case' }),
    monitor,
    close: () => client.end({ timeout: 5 }),
  };
}
