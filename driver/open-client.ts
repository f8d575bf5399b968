import postgres from 'postgres';
import type { FollowedKey } from '@/contract/postgres-url/keys';
import { type PostgresUrl, readPostgresUrl } from '@/contract/postgres-url/read-url';
import { tlsOptionsOf } from './tls';

export type ClientOptions = postgres.Options<Record<string, never>>;

const addressKeys: FollowedKey[] = ['host', 'port', 'dbname', 'user'];
const driverKeys: FollowedKey[] = [
  ...addressKeys,
  'password',
  'application_name',
  'options',
  'target_session_attrs',
  'channel_binding',
  'require_auth',
  'sslnegotiation',
  'idle_timeout',
  'max_lifetime',
  'keep_alive',
];

/** The driver sends each key that it does not know to the server, so it is given only those that are meant for one of them. */
function driverUrl({ base, keys }: PostgresUrl, names: FollowedKey[]): string {
  const query = new URLSearchParams();
  for (const name of names) if (keys[name]) query.set(name, keys[name]);
  // The driver has no word for libpq's default.
  if (keys.target_session_attrs === 'any') query.delete('target_session_attrs');
  return `${base}?${query}`;
}

/** Each `host:port` that would be tried, and the database. It neither connects nor reads a file. */
export function serversOf(url: PostgresUrl): { servers: string[]; database: string } {
  const { host, port, database } = postgres(driverUrl(url, addressKeys)).options;
  return { servers: host.map((name, index) => `${name}:${port[index]}`), database: database ?? '' };
}

/**
 * Opens a source, an inbox or the store. It reads the certificate files now, and connects on first use.
 * The URL's search path is left to the caller, because a pooler refuses one that is sent on connecting.
 */
export function openClient(url: string, options: ClientOptions): postgres.Sql {
  const parsed = readPostgresUrl(url);
  return postgres(driverUrl(parsed, driverKeys), {
    ssl: tlsOptionsOf(parsed),
    onnotice: () => undefined,
    ...options,
    connection: { ...parsed.settings, ...options.connection },
  });
}
