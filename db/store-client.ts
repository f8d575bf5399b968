import type postgres from 'postgres';
import { readPostgresUrl } from '@/contract/postgres-url/read-url';
import { type ClientOptions, openClient } from '@/driver/open-client';
import { checkMigrated, migrateStore } from './migrate-store';

/** A store that is opened to read is not migrated. */
export type StoreUse = 'read' | 'write';

type Settings = Record<string, string>;

/** Every pooler passes these on. */
const connection = { application_name: 'outbox-console store', DateStyle: 'ISO', TimeZone: 'UTC' };

const poolOptions: ClientOptions = {
  max: 10,
  // A fast query must not queue behind a slow one on the same connection.
  max_pipeline: 1,
  connect_timeout: 5,
  // Backstops, so that connections to a server that has gone silent are replaced. Requests give up far sooner.
  queue_timeout: 30,
  query_timeout: 120,
  cancel_timeout: 1,
  backoff: () => 0.25,
};

/** The store's tables are in `public`. A URL names it where the role's own search path leads elsewhere. */
const schemaOf = (url: string): string | undefined =>
  readPostgresUrl(url).keys.search_path ? 'public' : undefined;

const codeOf = (error: unknown): string | undefined => (error as NodeJS.ErrnoException).code;

async function withSession<T>(
  url: string,
  options: ClientOptions,
  work: (client: postgres.Sql) => Promise<T>,
): Promise<T> {
  const client = openClient(url, {
    max: 1,
    max_pipeline: 1,
    prepare: false,
    connect_timeout: 10,
    connection,
    ...options,
  });
  return work(client).finally(() => client.end({ timeout: 1 }));
}

/** Unless TLS was asked for, libpq tries again without it when the server lets only plain connections in. */
async function migrateOverTlsOrNot(url: string, use: StoreUse): Promise<Pick<ClientOptions, 'ssl'>> {
  let isTlsOptional = false;
  const migrate = (client: postgres.Sql): Promise<void> => {
    isTlsOptional = client.options.ssl === 'prefer';
    return use === 'read' ? checkMigrated(client) : migrateStore(client, schemaOf(url));
  };
  try {
    await withSession(url, {}, migrate);
    return {};
  } catch (error) {
    if (!isTlsOptional || !/^(28000|EPROTO|ERR_SSL)/.test(codeOf(error) ?? '')) throw error;
    await withSession(url, { ssl: false }, migrate).catch((second: unknown) => {
      throw codeOf(second) === '28000' ? error : second;
    });
    return { ssl: false };
  }
}

/** A pooler refuses settings that are sent on connecting, or drops them without a word. */
function takesOnConnecting(url: string, options: ClientOptions, settings: Settings): Promise<boolean> {
  return withSession(url, options, async (client) => {
    const taken = await client<{ name: string }[]>`select name from pg_settings where source = 'client'`;
    return Object.keys(settings).every((wanted) => taken.some(({ name }) => name === wanted));
  }).catch((error: unknown) => {
    if (codeOf(error) === '08P01') return false;
    throw error;
  });
}

/** The driver does not tell when it opens a connection, so every statement runs in a transaction that sets them first. */
function settingEachTime(client: postgres.Sql, settings: Settings): postgres.Sql {
  // Unlike set_config, SET lets the transaction still choose its isolation level.
  const statements = Object.entries(settings).map(([name, value]) => `set local ${name} to '${value}'`);
  const begin = (work: (session: postgres.TransactionSql) => unknown): Promise<unknown> =>
    client.begin(async (session) => {
      await session.unsafe(statements.join('; '));
      return work(session);
    });

  function unsafe(...statement: Parameters<postgres.Sql['unsafe']>): unknown {
    let wantsArrays = false;
    const result = begin((session) =>
      wantsArrays ? session.unsafe(...statement).values() : session.unsafe(...statement),
    );
    return Object.assign(result, { values: () => ((wantsArrays = true), result) });
  }
  return { ...client, begin, unsafe } as postgres.Sql;
}

/** Migrates the store and opens its pool, directly or through a pooler. */
export async function openStoreClient(
  url: string,
  idleTimeoutMs: number,
  use: StoreUse = 'write',
): Promise<postgres.Sql> {
  const schema = schemaOf(url);
  const settings = {
    idle_in_transaction_session_timeout: String(idleTimeoutMs),
    synchronous_commit: 'on',
    ...(schema && { search_path: schema }),
  };
  const tls = await migrateOverTlsOrNot(url, use);
  const direct = { ...tls, connection: { ...connection, ...(settings as Settings) } };
  if (await takesOnConnecting(url, direct, settings)) return openClient(url, { ...poolOptions, ...direct });
  return settingEachTime(openClient(url, { ...poolOptions, ...tls, prepare: false, connection }), settings);
}
