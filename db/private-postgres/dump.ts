import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { ConsoleError } from '@/contract/errors';
import { findPostgresBinaries } from './binaries';
import { openPrivatePostgres, privatePostgresFolder } from './private-postgres';

/** Writes a database to standard output, as SQL that any owner can load. The console may be running meanwhile. */
export async function dumpPrivateDatabase(dataDir: string, name: string): Promise<void> {
  const versionFile = path.join(privatePostgresFolder(dataDir), 'PG_VERSION');
  if (!existsSync(versionFile))
    throw new ConsoleError(
      'not-found',
      `There is no private store in ${dataDir}. Name its folder with --data-dir.`,
    );
  const program = path.join(findPostgresBinaries(readFileSync(versionFile, 'utf8').trim()), 'pg_dump');
  const postgres = await openPrivatePostgres(dataDir);
  try {
    // libpq does not read + as a space.
    const url = (await postgres.database(name)).replaceAll('+', '%20');
    const args = ['--no-owner', '--no-privileges', '--dbname', url];
    const [exitCode] = await once(spawn(program, args, { stdio: 'inherit' }), 'exit');
    if (exitCode !== 0)
      throw new ConsoleError('store-unavailable', 'pg_dump failed, so the dump is incomplete.');
  } finally {
    await postgres.release();
  }
}
