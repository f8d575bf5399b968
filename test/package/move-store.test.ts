import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { findPostgresBinaries } from '@/db/private-postgres/binaries';
import { runCommand, scratchFolder, startCommand, tokenFor } from '@/test/support/console-process';
import { createDatabase } from '@/test/support/database';

test('the private store moves to a server as the manual says, with its people and its audit chain', async () => {
  const folder = scratchFolder();
  const dataDir = path.join(folder, 'my data');
  const token = await tokenFor(['--data-dir', dataDir], 'admin');
  const { stdout: dump, stderr } = await runCommand(['store', 'dump', '--data-dir', dataDir]);
  expect(stderr).toBe('');

  const database = await createDatabase();
  const store = await database.roleUrl(`create on database ${database.name}`, 'create on schema public');
  const psql = path.join(findPostgresBinaries(), 'psql');
  execFileSync(psql, [store, '--single-transaction', '--set', 'ON_ERROR_STOP=1', '--file', '-'], {
    input: dump,
  });
  const config = path.join(folder, 'outbox-console.yaml');
  writeFileSync(config, `store: ${store}\nsecret: \${file:${dataDir}/secret}\nsources: {}\n`);
  const server = await startCommand(['serve', '--config', config, '--data-dir', scratchFolder()]);
  onTestFinished(() => server.stop());

  expect((await server.api(token)('GET', '/audit/verification')).body).toMatchObject({
    entries: 2,
    broken: null,
  });
  await expect(database.sql`delete from audit_entries`).rejects.toThrow('append-only');
});
