import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, existsSync, mkdtempSync, readFileSync, renameSync, rmSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ConsoleError } from '@/contract/errors';
import { findPostgresBinaries } from './binaries';
import { makePostgresFolder, runPostgresProgram } from './run-program';

export const clusterUser = 'console';
const mostLaunches = 20;

const settings = [
  // No TCP. The socket lies in the cluster's folder, which only its owner can enter.
  'listen_addresses=',
  'unix_socket_directories=.',
  'unix_socket_permissions=0700',
  // The log would otherwise repeat failed statements, and with them parts of users' rows.
  'log_min_error_statement=panic',
  'log_error_verbosity=terse',
  'log_checkpoints=off',
];

const pidFileOf = (folder: string): string => path.join(folder, 'postmaster.pid');
const logFileOf = (folder: string): string => `${folder}.log`;

function failure(folder: string, what: string): ConsoleError {
  const lastLines = readFileSync(logFileOf(folder), 'utf8').trim().split('\n').slice(-3).join(' ');
  return new ConsoleError('store-unavailable', `The private PostgreSQL in ${folder} ${what}: ${lastLines}`);
}

/** Built in a temporary folder and then renamed, so that a crash or a second process never leaves half a cluster. */
export async function createCluster(folder: string): Promise<void> {
  if (existsSync(folder)) return;
  const initdb = path.join(findPostgresBinaries(), 'initdb');
  const draft = mkdtempSync(`${folder}-draft-`);
  try {
    makePostgresFolder(draft);
    const args = ['-U', clusterUser, '-E', 'UTF8', '--locale=C', '--auth-local=trust', '--auth-host=reject'];
    const [exitCode] = await once(runPostgresProgram(initdb, draft, args, logFileOf(folder)), 'exit');
    if (exitCode !== 0) throw failure(folder, 'could not be created');
    renameSync(draft, folder);
  } catch (error) {
    // Not an error if another process created the cluster meanwhile.
    if (!existsSync(folder)) throw error;
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}

/** A server that was killed leaves this file behind, so it does not prove that one is running. */
export function readPidFile(folder: string): { pid: number; ready: boolean } | undefined {
  try {
    const lines = readFileSync(pidFileOf(folder), 'utf8').split('\n');
    return { pid: Number(lines[0]), ready: lines[7]?.trim() === 'ready' };
  } catch {
    return undefined;
  }
}

/**
 * Removes a killed server's lock files. PostgreSQL will not start while any process has the id that they name, and
 * in a container that id is soon reused by another program, or kept by a zombie.
 */
function clearMisleadingLocks(folder: string): void {
  let status: string;
  try {
    status = readFileSync(`/proc/${readPidFile(folder)?.pid}/stat`, 'utf8');
  } catch {
    return;
  }
  if (/^\d+ \(postgres\) [^Z]/.test(status)) return;
  for (const file of [pidFileOf(folder), path.join(folder, '.s.PGSQL.5432.lock')])
    rmSync(file, { force: true });
}

function launch(folder: string): ChildProcess {
  const version = readFileSync(path.join(folder, 'PG_VERSION'), 'utf8').trim();
  const program = path.join(findPostgresBinaries(version), 'postgres');
  clearMisleadingLocks(folder);
  const args = settings.flatMap((setting) => ['-c', setting]);
  const server = runPostgresProgram(program, folder, args, logFileOf(folder));
  server.on('error', ({ message }) => appendFileSync(logFileOf(folder), `${message}\n`)).unref();
  return server;
}

/** Adopts the server that is running, or starts one. `connect` returns undefined while no server answers. */
export async function startCluster<T>(folder: string, connect: () => Promise<T | undefined>): Promise<T> {
  let server: ChildProcess | undefined;
  // A launch fails while another process is starting or stopping the server, or a killed one's backends linger.
  for (let launches = 0; ; await sleep(50)) {
    const connected = readPidFile(folder)?.ready ? await connect() : undefined;
    if (connected) return connected;
    if (server && server.exitCode === null && server.signalCode === null) continue;
    if (launches === mostLaunches) throw failure(folder, 'did not start');
    if (server) await sleep(400);
    server = launch(folder);
    launches += 1;
  }
}

export async function stopCluster(folder: string): Promise<void> {
  const pid = readPidFile(folder)?.pid;
  if (!pid) return;
  process.kill(pid, 'SIGINT');
  for (let waited = 0; waited < 30_000 && readPidFile(folder)?.pid === pid; waited += 25) await sleep(25);
}
