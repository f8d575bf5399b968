import { once } from 'node:events';
import { appendFileSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { findPostgresBinaries } from '@/db/private-postgres/binaries';
import { readPidFile } from '@/db/private-postgres/cluster';
import { makePostgresFolder, runPostgresProgram } from '@/db/private-postgres/run-program';

export async function freePort() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  return port;
}

/** Starts and stops the server of one data folder. */
export function processOn(folder, log, args = []) {
  let server;
  async function start() {
    server = runPostgresProgram(path.join(findPostgresBinaries(), 'postgres'), folder, args, log);
    while (!isDeepStrictEqual(readPidFile(folder), { pid: server.pid, ready: true })) {
      if (server.exitCode !== null) throw new Error(`PostgreSQL did not start; see ${log}`);
      await sleep(20);
    }
  }
  /** SIGQUIT is an immediate stop: no checkpoint, and crash recovery on the next start. */
  async function stop(signal = 'SIGQUIT') {
    if (server.exitCode !== null || server.signalCode !== null) return;
    server.kill(signal);
    await once(server, 'exit');
  }
  return { start, stop };
}

/** A throwaway PostgreSQL on loopback. Most tests share one through `createDatabase`; start one to crash it. */
export async function startPostgresServer(settings = [], parent = tmpdir()) {
  const root = mkdtempSync(path.join(parent, 'outbox-console-test-'));
  const folder = path.join(root, 'data');
  const log = path.join(root, 'log');
  const binaries = findPostgresBinaries();
  const port = await freePort();
  makePostgresFolder(folder);
  const initdb = ['-U', 'postgres', '-E', 'UTF8', '--locale=C', '--auth=trust', '--no-sync'];
  await once(runPostgresProgram(path.join(binaries, 'initdb'), folder, initdb, log), 'exit');
  const defaults = [
    `port=${port}`,
    "listen_addresses='127.0.0.1'",
    "unix_socket_directories=''",
    'fsync=off',
  ];
  defaults.push('max_connections=400', 'wal_level=logical', 'max_replication_slots=30', 'max_wal_senders=30');
  // Otherwise a worker is started for each of the tests' hundreds of databases every minute.
  defaults.push('autovacuum_naptime=1d');
  appendFileSync(path.join(folder, 'postgresql.conf'), [...defaults, ...settings, ''].join('\n'));
  // Only the role password_user is asked for its password.
  writeFileSync(
    path.join(folder, 'pg_hba.conf'),
    'host all password_user 127.0.0.1/32 scram-sha-256\nhost all,replication all 127.0.0.1/32 trust\n',
  );

  const { start, stop } = processOn(folder, log);
  await start();
  return {
    url: `postgres://postgres@127.0.0.1:${port}/postgres`,
    port,
    folder,
    start,
    stop,
    async remove() {
      await stop();
      rmSync(root, { recursive: true, force: true });
    },
  };
}
