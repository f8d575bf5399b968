import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { gunzipSync } from 'node:zlib';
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

const unpacked = (bytes) => (bytes[0] === 0x1f && bytes[1] === 0x8b ? gunzipSync(bytes) : bytes).toString();

/** The lines of a dump, and of a bucket's objects, that match. Binary values are decoded and unpacked first. */
export async function searchDump(url, pattern, objects = []) {
  const file = path.join(scratchFolder(), 'dump.sql');
  await run('pg_dump', '--data-only', '--no-sync', '--file', file, url);
  let table;
  const lines = readFileSync(file, 'utf8')
    .split('\n')
    .flatMap((line) => {
      table = /^COPY (\S+)/.exec(line)?.[1] ?? table;
      const text = line.replace(/\\\\x([\da-f]+)/g, (_, hex) => unpacked(Buffer.from(hex, 'hex')));
      return text.split('\n').map((part) => `${table}: ${part}`);
    });
  const inBucket = [...objects].flatMap((object) =>
    unpacked(object)
      .split('\n')
      .map((line) => `bucket: ${line}`),
  );
  return [...lines, ...inBucket].filter((line) => pattern.test(line));
}
