import { rmSync } from 'node:fs';
import { scratchFolder } from './console-process';
import { startPostgresServer } from './server';

export default async function setUp() {
  if (process.env.TEST_POSTGRES_URL) return undefined;
  const server = await startPostgresServer();
  const scratch = scratchFolder();
  Object.assign(process.env, { TEST_POSTGRES_URL: server.url, TEST_SCRATCH: scratch });
  return async () => {
    await server.remove();
    rmSync(scratch, { recursive: true, force: true });
  };
}
