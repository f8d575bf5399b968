import type { PgDatabase } from 'drizzle-orm/pg-core';
import { drizzle, type PostgresJsQueryResultHKT } from 'drizzle-orm/postgres-js';
import postgres from 'postgres';
import { ConsoleError } from '@/contract/errors';
import { parameterTypeOf } from '@/contract/parameter-type';
import { connectionAdvice } from '@/driver/advice';
import { openStoreClient, type StoreUse } from './store-client';
import { storeFailureOf } from './store-failure';
import { createStoreMonitor, type Statement, type StoreMonitor } from './store-monitor';

/** The store, or a transaction on it. */
export type Store = PgDatabase<PostgresJsQueryResultHKT>;

export interface OpenStore {
  store: Store;
  monitor: StoreMonitor;
  close(): Promise<void>;
}

const reconnectEveryMs = 2000;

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

async function openClientOrExplain(url: string, idleTimeoutMs: number, use: StoreUse): Promise<postgres.Sql> {
  try {
    return await openStoreClient(url, idleTimeoutMs, use);
  } catch (error) {
    const cause = (error as Error).cause ?? error;
    const { message, code } = cause as NodeJS.ErrnoException;
    const sentences = [`The store cannot be opened: ${message || code}.`, connectionAdvice(cause)];
    throw new ConsoleError('store-unavailable', sentences.filter(Boolean).join(' '));
  }
}

/** `idleTimeoutMs` bounds how long a frozen process can hold the store's locks against the other replicas. */
export async function openStore(
  url: string,
  idleTimeoutMs: number,
  use: StoreUse = 'write',
): Promise<OpenStore> {
  const client = await openClientOrExplain(url, idleTimeoutMs, use);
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
