import { mkdirSync } from 'node:fs';
import path from 'node:path';
import postgres from 'postgres';
import { clusterUser, createCluster, type RunningCluster, startCluster, stopCluster } from './cluster';

export interface PrivatePostgres {
  /** Creates the database if it is missing, and returns its URL. */
  database(name: string): Promise<string>;
  /** Stops the server, unless another process still uses it. */
  release(): Promise<void>;
}

const usersLock = 7_100;

function urlOf({ socketFolder }: RunningCluster, database: string): string {
  const query = new URLSearchParams({
    host: socketFolder,
    port: '5432',
    user: clusterUser,
    sslmode: 'disable',
  });
  return `postgresql:///${database}?${query}`;
}

export function privatePostgresFolder(dataDir: string): string {
  return path.resolve(dataDir, 'postgres');
}

/**
 * A PostgreSQL that listens only on a socket in a folder of its own. The server and any number of commands can
 * use it at once: each holds a shared lock, and the last to leave stops it.
 */
export async function openPrivatePostgres(dataDir: string): Promise<PrivatePostgres> {
  const folder = privatePostgresFolder(dataDir);
  mkdirSync(dataDir, { recursive: true, mode: 0o700 });
  await createCluster(folder);

  let session: postgres.Sql;
  const cluster = await startCluster(folder, async (candidate) => {
    session = postgres(urlOf(candidate, 'postgres'), { max: 1, max_lifetime: null, connect_timeout: 2 });
    try {
      await session`select pg_advisory_lock_shared(${usersLock}::bigint)`;
      return true;
    } catch {
      await session.end({ timeout: 0 });
      return false;
    }
  });

  return {
    async database(name) {
      await session`select pg_advisory_lock(${usersLock + 1}::bigint)`;
      const existing = await session`select from pg_database where datname = ${name}`;
      if (existing.length === 0) await session`create database ${session(name)}`;
      await session`select pg_advisory_unlock(${usersLock + 1}::bigint)`;
      return urlOf(cluster, name);
    },
    async release() {
      // A server that does not answer has stopped already.
      const [lock] = await session`
        select pg_advisory_unlock_all(), pg_try_advisory_lock(${usersLock}::bigint) as last`.catch(() => []);
      if (lock?.last) await stopCluster(folder, cluster);
      await session.end({ timeout: 0 });
    },
  };
}
