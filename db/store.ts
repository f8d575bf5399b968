import { createRequire } from 'node:module';
import path from 'node:path';
import type { PgDatabase } from 'drizzle-orm/pg-core';
import { drizzle, type PostgresJsQueryResultHKT } from 'drizzle-orm/postgres-js';
import { migrate } from 'drizzle-orm/postgres-js/migrator';
import { readMigrationFiles } from 'drizzle-orm/migrator';
import postgres from 'postgres';
import { ConsoleError } from '@/contract/errors';
import { parameterTypeOf } from '@/contract/parameter-type';

/** The store, or a transaction on it. */
export type Store = PgDatabase<PostgresJsQueryResultHKT>;

export interface OpenStore {
  store: Store;
  close(): Promise<void>;
}

const migrationLock = 7_200;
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

/** The part of the driver that drizzle uses, with a type on each parameter. */
function withTypedParameters<Client extends postgres.Sql | postgres.TransactionSql>(client: Client): Client {
  type Work = (session: postgres.TransactionSql) => unknown;
  const nested =
    (work: Work): Work =>
    (session) =>
      work(withTypedParameters(session));
  const typed = (value: unknown): unknown => client.typed(value, parameterTypeOf(value));
  return {
    ...client,
    unsafe: (text: string, values: unknown[] = [], options?: postgres.UnsafeQueryOptions) =>
      client.unsafe(text, values.map(typed) as postgres.ParameterOrJSON<never>[], options),
    begin: (work: Work) => (client as postgres.Sql).begin(nested(work)),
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
    backoff: () => 0.25,
    onnotice: () => undefined,
    connection: {
      ...connection,
      idle_in_transaction_session_timeout: idleTimeoutMs,
      synchronous_commit: 'on',
    },
  });
  return {
    store: drizzle(withTypedParameters(client), { casing: 'snake_case' }),
    close: () => client.end({ timeout: 5 }),
  };
}
