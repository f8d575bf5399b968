import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import postgres from 'postgres';
import { clusterUser, createCluster, startCluster, stopCluster } from './cluster';

export interface PrivatePostgres {
  /** Creates the database if it is missing, and returns its URL. */
  database(name: string): Promise<string>;
  /** Stops the server, unless another process still uses it. */
  release(): Promise<void>;
}

/** A connection that holds the shared lock, which marks the server as in use. `lost` fires when it closes. */
interface LockHolder {
  session: postgres.Sql;
  lost: AbortSignal;
}

const usersLock = 7_100;
const creationLock = 7_101;

export function privatePostgresFolder(dataDir: string): string {
  return path.resolve(dataDir, 'postgres');
}

function urlOf(host: string, database: string): string {
  const query = new URLSearchParams({ host, port: '5432', user: clusterUser, sslmode: 'disable' });
  return `postgresql:///${database}?${query}`;
}

/** The `host` for a folder's socket. A path that is too long for a socket, or has a comma, is replaced by a symlink. */
function hostOf(folder: string): { host: string; removeLink(): void } {
  if (/^[\w ./-]{1,85}$/.test(folder)) return { host: folder, removeLink: () => undefined };
  const parent = mkdtempSync('/tmp/outbox-console-');
  const host = path.join(parent, 'postgres');
  symlinkSync(folder, host);
  return { host, removeLink: () => rmSync(parent, { recursive: true, force: true }) };
}

async function takeSharedLock(host: string): Promise<LockHolder | undefined> {
  const closed = new AbortController();
  const options = { max: 1, max_lifetime: null, connect_timeout: 2, onnotice: () => undefined };
  const session = postgres(urlOf(host, 'postgres'), { ...options, onclose: () => closed.abort() });
  try {
    await session`select pg_advisory_lock_shared(${usersLock}::bigint)`;
    return { session, lost: closed.signal };
  } catch {
    await session.end({ timeout: 0 });
    return undefined;
  }
}

/**
 * A PostgreSQL that listens only on a socket in a folder of its own. The server and any number of commands can
 * use it at once: each holds a shared lock, any of them starts it again if it dies, and the last to leave stops it.
 */
export async function openPrivatePostgres(dataDir: string): Promise<PrivatePostgres> {
  const folder = privatePostgresFolder(dataDir);
  mkdirSync(dataDir, { recursive: true, mode: 0o700 });
  await createCluster(folder);
  const { host, removeLink } = hostOf(folder);
  const join = (): Promise<LockHolder> => startCluster(folder, () => takeSharedLock(host));
  let holder = await join().catch((error: unknown) => {
    removeLink();
    throw error;
  });

  const leaving = new AbortController();
  async function keepSharedLock(): Promise<void> {
    while (!leaving.signal.aborted) {
      try {
        if (!holder.lost.aborted) await once(holder.lost, 'abort', { signal: leaving.signal });
        await holder.session.end({ timeout: 0 });
        holder = await join();
      } catch {
        // Try again in a second. Until the server is back, each use of the store reports its own error.
        if (!leaving.signal.aborted) await sleep(1000);
      }
    }
  }
  const keeping = keepSharedLock();

  return {
    async database(name) {
      const { session } = holder;
      await session`select pg_advisory_lock(${creationLock}::bigint)`;
      const existing = await session`select from pg_database where datname = ${name}`;
      if (existing.length === 0) await session`create database ${session(name)}`;
      await session`select pg_advisory_unlock(${creationLock}::bigint)`;
      return urlOf(host, name);
    },
    async release() {
      leaving.abort();
      await keeping;
      // A server that does not answer has stopped already.
      const [lock] = await holder.session`
        select pg_advisory_unlock_all(), pg_try_advisory_lock(${usersLock}::bigint) as last`.catch(() => []);
      if (lock?.last) await stopCluster(folder);
      await holder.session.end({ timeout: 0 });
      removeLink();
    },
  };
}
