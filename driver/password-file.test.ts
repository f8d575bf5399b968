import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { postgresUrl } from '@/contract/config/values';
import { startPostgresServer } from '@/test/support/server';
import { openClient } from './open-client';

test('`password_file` is read for each new connection', async () => {
  const server = await startPostgresServer();
  const folder = mkdtempSync(path.join(tmpdir(), 'password-'));
  const file = path.join(folder, 'token');
  const owner = openClient(server.url, {});
  const url = postgresUrl.parse(`${server.url.replace('postgres@', 'password_user@')}?password_file=${file}`);
  const client = openClient(url, { max: 1 });
  onTestFinished(async () => {
    await Promise.all([owner.end(), client.end()]);
    await server.remove();
    rmSync(folder, { recursive: true });
  });
  await owner`create role password_user login password 'first'`;
  await expect(client`select 1`).rejects.toThrow('The file in `password_file` cannot be read: ENOENT.');
  writeFileSync(file, 'first\n');
  const [{ pid }] = await client`select pg_backend_pid() as pid`;

  await owner`alter role password_user password 'db:5432/?Action=connect&X=%2F '`;
  writeFileSync(file, '\uFEFFdb:5432/?Action=connect&X=%2F \r\n');
  await owner`select pg_terminate_backend(${pid})`;
  await expect.poll(async () => (await client`select pg_backend_pid() as pid`)[0].pid).not.toBe(pid);
});
