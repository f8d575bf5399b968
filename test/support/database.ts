import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import postgres from 'postgres';

export const uniqueName = (prefix) => `${prefix}_${randomBytes(5).toString('hex')}`;

export const fixture = (name) => readFileSync(new URL(`../fixtures/${name}`, import.meta.url), 'utf8');

/** A new database, with `ddl` run in it. `sql` is a superuser's connection, which closes itself when idle. */
export async function createDatabase(
  ddl = '',
  serverUrl = process.env.TEST_POSTGRES_URL,
  template = 'template1',
) {
  const name = uniqueName('test');
  const server = postgres(serverUrl, { max: 1, fetch_types: false });
  const [{ server_version_num: version }] = await server`show server_version_num`;
  // From version 15 on, the default is to copy the template through the WAL, which takes twice as long.
  const strategy = version >= 150_000 ? 'strategy file_copy' : '';
  await server.unsafe(`create database ${name} template ${template} ${strategy}`);
  await server.end();
  const url = Object.assign(new URL(serverUrl), { pathname: `/${name}` }).href;
  const sql = postgres(url, { idle_timeout: 1, onnotice: () => {} });
  if (ddl) await sql.unsafe(ddl);
  return {
    name,
    url,
    sql,
    /** The URL of a new role with nothing but these grants, such as `select on outbox`. */
    async roleUrl(...grants) {
      const role = uniqueName('role');
      await sql.unsafe(
        [`create role ${role} login`, ...grants.map((grant) => `grant ${grant} to ${role}`)].join(';'),
      );
      return Object.assign(new URL(url), { username: role }).href;
    },
  };
}

/** A database for a store: a copy of the one that the global set-up has migrated, or else an empty one. */
export const createStore = () => createDatabase('', undefined, process.env.TEST_STORE_TEMPLATE);
