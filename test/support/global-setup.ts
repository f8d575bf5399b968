import { existsSync, rmSync, statfsSync } from 'node:fs';
import { openStore } from '@/db/store';
import { buildCommand } from '@/scripts/setup/build.js';
import { scratchFolder } from './console-process';
import { createDatabase } from './database';
import { startPostgresServer } from './server';

/** Undefined where there is none with room. A run makes gigabytes of small files, which a disk takes minutes to delete. */
function folderInMemory() {
  if (!existsSync('/dev/shm')) return undefined;
  const { bavail, bsize } = statfsSync('/dev/shm');
  return bavail * bsize > 8 * 2 ** 30 ? '/dev/shm' : undefined;
}

/** Migrates one store, which `createStore` then copies for each test. */
async function createStoreTemplate() {
  const { name, url } = await createDatabase();
  await (await openStore(url, 0)).close();
  return name;
}

export default async function setUp() {
  // Vitest runs this for each project, and they share what the first has made.
  if (process.env.TEST_POSTGRES_URL) return undefined;
  const [server] = await Promise.all([startPostgresServer([], folderInMemory()), buildCommand()]);
  const scratch = scratchFolder();
  Object.assign(process.env, { TEST_POSTGRES_URL: server.url, TEST_SCRATCH: scratch });
  process.env.TEST_STORE_TEMPLATE = await createStoreTemplate();
  return async () => {
    await server.remove();
    rmSync(scratch, { recursive: true, force: true });
  };
}
