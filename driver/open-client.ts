import { readFile } from 'node:fs/promises';
import postgres from 'postgres';
import type { FollowedKey } from '@/contract/postgres-url/keys';
import { type PostgresUrl, readPostgresUrl } from '@/contract/postgres-url/read-url';
import { tlsOptionsOf } from './tls';

export type ClientOptions = postgres.Options<Record<string, postgres.PostgresType>>;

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

/** `trim` would also take a space that is part of the password. */
async function readPassword(file: string): Promise<string> {
  const text = await readFile(file, 'utf8').catch(({ code }: NodeJS.ErrnoException) => {
    throw new Error(`The file in \`password_file\` cannot be read: ${code}.`);
  });
  const password = text.replace(/^\uFEFF|[\r\n]+$/g, '');
  if (!password) throw new Error('The file in `password_file` is empty.');
  return password;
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
  const file = parsed.keys.password_file;
  return postgres(driverUrl(parsed, driverKeys), {
    // For each new connection, because a token that stands for a password may last only minutes.
    ...(file && { password: () => readPassword(file) }),
    ssl: tlsOptionsOf(parsed),
    onnotice: () => undefined,
    ...options,
    connection: { ...parsed.settings, ...options.connection },
  });
}
