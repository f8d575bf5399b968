import { execFile } from 'node:child_process';
import { renameSync, rmSync } from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import postgres from 'postgres';
import { expect } from 'vitest';
import { findPostgresBinaries } from '@/db/private-postgres/binaries';
import { postgresAccount } from '@/db/private-postgres/run-program';
import { freePort, processOn } from './server';

const run = (program, ...args) => promisify(execFile)(program, args);

async function ask(url, query) {
  const sql = postgres(url, { max: 1 });
  const [[value]] = await sql.unsafe(query).values();
  await sql.end();
  return value;
}

/** An asynchronous streaming standby of a server from `startPostgresServer`. */
export async function startStandby(primary) {
  const folder = `${primary.folder}-standby`;
  const backup = [
    '--pgdata',
    folder,
    '--dbname',
    primary.url,
    '--write-recovery-conf',
    '--checkpoint=fast',
    '--no-sync',
  ];
  await run(path.join(findPostgresBinaries(), 'pg_basebackup'), ...backup);
  const account = postgresAccount();
  if (account) await run('chown', '-R', `${account.uid}:${account.gid}`, folder);
  const port = await freePort();
  const standby = processOn(folder, `${folder}.log`, ['-p', String(port)]);
  await standby.start();

  return {
    /** Lets it catch up, and then receive no more. */
    async fallBehind() {
      const position = await ask(primary.url, 'select pg_current_wal_flush_lsn()');
      const url = Object.assign(new URL(primary.url), { port }).href;
      await expect.poll(() => ask(url, `select pg_last_wal_replay_lsn() >= '${position}'`)).toBe(true);
      await standby.stop('SIGINT');
    },
    /** Loses the primary. The standby comes up at the primary's address, and is promoted there. */
    async takeOver() {
      await Promise.all([primary.stop(), standby.stop('SIGINT')]);
      rmSync(primary.folder, { recursive: true });
      renameSync(folder, primary.folder);
      await primary.start();
      expect(await ask(primary.url, 'select pg_promote()')).toBe(true);
    },
  };
}
