import { execFile } from 'node:child_process';
import path from 'node:path';
import { promisify } from 'node:util';
import postgres from 'postgres';
import { findPostgresBinaries } from '@/db/private-postgres/binaries';
import { scratchFolder } from './console-process';
import { createDatabase } from './database';

const run = (program, ...args) => promisify(execFile)(path.join(findPostgresBinaries(), program), args);

/** Dumps a database, and returns the function that puts a restored copy in its place. */
export async function dumpDatabase(url) {
  const file = path.join(scratchFolder(), 'dump');
  await run('pg_dump', '--format=custom', '--no-sync', '--file', file, url);
  return async function restore() {
    const serverUrl = Object.assign(new URL(url), { pathname: '/postgres' }).href;
    const copy = await createDatabase('', serverUrl);
    await run('pg_restore', '--exit-on-error', '--dbname', copy.url, file);
    const server = postgres(serverUrl, { max: 1 });
    const name = new URL(url).pathname.slice(1);
    await server`drop database ${server(name)} with (force)`;
    await server`alter database ${server(copy.name)} rename to ${server(name)}`;
    await server.end();
  };
}
