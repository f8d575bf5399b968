import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, renameSync, rmSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ConsoleError } from '@/contract/errors';
import { findPostgresBinaries } from './binaries';
import { makePostgresFolder, runPostgresProgram } from './run-program';

export const clusterUser = 'console';
const longestSocketFolder = 85;
const spareSocketPrefix = '/tmp/outbox-console-socket-';

export interface RunningCluster {
  pid: number;
  socketFolder: string;
}

const logFileOf = (folder: string): string => `${folder}.log`;

function failure(folder: string, what: string): ConsoleError {
  const lastLines = readFileSync(logFileOf(folder), 'utf8').trim().split('\n').slice(-3).join(' ');
  return new ConsoleError('store-unavailable', `The private PostgreSQL in ${folder} ${what}: ${lastLines}`);
}

/** Built beside its place and then renamed, so that a crash or a second process never leaves half a cluster. */
export async function createCluster(folder: string): Promise<void> {
  if (existsSync(folder)) return;
  const initdb = path.join(findPostgresBinaries(), 'initdb');
  const draft = mkdtempSync(`${folder}-draft-`);
  try {
    makePostgresFolder(draft);
    const args = ['-U', clusterUser, '-E', 'UTF8', '--locale=C', '--auth-local=trust', '--auth-host=reject'];
    const [exitCode] = await once(runPostgresProgram(initdb, draft, args, logFileOf(folder)), 'exit');
    if (exitCode !== 0) throw failure(folder, 'could not be created');
    if (!existsSync(folder)) renameSync(draft, folder);
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}

/** What the cluster's pid file says, once it says "ready". The file outlives a server that was killed. */
export function readPidFile(folder: string): RunningCluster | undefined {
  try {
    const lines = readFileSync(path.join(folder, 'postmaster.pid'), 'utf8').split('\n');
    if (lines[7]?.trim() !== 'ready') return undefined;
    return { pid: Number(lines[0]), socketFolder: path.resolve(folder, lines[4] ?? '.') };
  } catch {
    return undefined;
  }
}

function launch(folder: string): ChildProcess {
  const version = readFileSync(path.join(folder, 'PG_VERSION'), 'utf8').trim();
  const program = path.join(findPostgresBinaries(version), 'postgres');
  // A socket's path holds about a hundred bytes.
  const spare = Buffer.byteLength(folder) > longestSocketFolder ? mkdtempSync(spareSocketPrefix) : undefined;
  if (spare) makePostgresFolder(spare);
  const settings = [
    'listen_addresses=',
    `unix_socket_directories=${spare ?? '.'}`,
    'unix_socket_permissions=0700',
  ];
  // The log would otherwise repeat failed statements, and with them parts of users' rows.
  settings.push('log_min_error_statement=panic', 'log_error_verbosity=terse', 'log_checkpoints=off');
  const server = runPostgresProgram(
    program,
    folder,
    settings.flatMap((setting) => ['-c', setting]),
    logFileOf(folder),
  );
  server.unref();
  return server;
}

/** Adopts the server that is running, or starts one. `answers` says whether a server takes connections. */
export async function startCluster(
  folder: string,
  answers: (cluster: RunningCluster) => Promise<boolean>,
): Promise<RunningCluster> {
  let server: ChildProcess | undefined;
  // A launch fails while another process is starting or stopping the server, or a killed one's backends linger.
  for (let launches = 0; launches <= 20; await sleep(50)) {
    const cluster = readPidFile(folder);
    if (cluster && (await answers(cluster))) return cluster;
    if (server && server.exitCode === null && server.signalCode === null) continue;
    if (server) await sleep(400);
    server = launch(folder);
    launches += 1;
  }
  throw failure(folder, 'did not start');
}

export async function stopCluster(folder: string, { pid, socketFolder }: RunningCluster): Promise<void> {
  process.kill(pid, 'SIGINT');
  for (let waited = 0; waited < 30_000 && existsSync(path.join(folder, 'postmaster.pid')); waited += 25) {
    await sleep(25);
  }
  if (socketFolder.startsWith(spareSocketPrefix)) rmSync(socketFolder, { recursive: true, force: true });
}
