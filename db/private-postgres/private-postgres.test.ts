import { spawn, spawnSync } from 'node:child_process';
import {
  chownSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import path from 'node:path';
import { buildSync } from 'esbuild';
import postgres from 'postgres';
import { expect, onTestFinished, test, vi } from 'vitest';
import { scratchFolder } from '@/test/support/console-process';
import { readPidFile } from './cluster';
import { openPrivatePostgres } from './private-postgres';
import { postgresAccount } from './run-program';

const isRoot = process.getuid() === 0;
const pidIn = (dataDir) => readPidFile(path.join(dataDir, 'postgres'))?.pid;

async function open(dataDir) {
  const server = await openPrivatePostgres(dataDir);
  const url = await server.database('test');
  const sql = postgres(url, { idle_timeout: 1, backoff: () => 0.05, onnotice: () => {} });
  let released;
  const release = () => (released ??= sql.end({ timeout: 0 }).then(server.release));
  onTestFinished(release);
  return { sql, url, release };
}

test('several users start one server on an awkward path, and the last to leave stops it', async () => {
  const dataDir = path.join(scratchFolder(), `it's 100% a "long", odd: päth`, 'x'.repeat(120));
  const [first, second] = await Promise.all([open(dataDir), open(dataDir)]);
  await first.sql`create table notes as select 'kept' as note`;
  await first.release();
  expect(await second.sql`select note from notes`).toEqual([{ note: 'kept' }]);

  await second.release();
  expect(pidIn(dataDir)).toBeUndefined();
  expect(existsSync(path.dirname(new URL(second.url).searchParams.get('host')))).toBe(false);
});

test('it has no TCP port, and its socket is closed to other accounts even in an open data directory', async () => {
  const dataDir = path.join(scratchFolder(), 'open');
  mkdirSync(dataDir, { mode: 0o755 });
  const { sql } = await open(dataDir);
  expect(await sql`show listen_addresses`).toEqual([{ listen_addresses: '' }]);
  const modeOf = (name) => statSync(path.join(dataDir, name)).mode & 0o077;
  expect(['postgres', 'postgres/.s.PGSQL.5432', 'postgres.log'].map(modeOf)).toEqual([0, 0, 0]);
});

test('a killed server comes back under its users, and is still theirs when a visitor leaves', async () => {
  const dataDir = scratchFolder();
  const { sql, release } = await open(dataDir);
  await sql`create table notes as select 'kept' as note`;
  const killed = pidIn(dataDir);
  process.kill(killed, 'SIGKILL');

  const users = () => sql`select count(*)::int from pg_locks where locktype = 'advisory'`.catch(() => []);
  await expect.poll(() => pidIn(dataDir) ?? killed).not.toBe(killed);
  await expect.poll(users).toEqual([{ count: 1 }]);
  await (await open(dataDir)).release();
  expect(await sql`select note from notes`).toEqual([{ note: 'kept' }]);
  await release();
  expect(pidIn(dataDir)).toBeUndefined();
});

test.runIf(process.platform === 'linux')(
  "it starts when a killed server's id is now another program's",
  async () => {
    const dataDir = scratchFolder();
    const first = await open(dataDir);
    const locks = ['postmaster.pid', '.s.PGSQL.5432.lock'].map((name) =>
      path.join(dataDir, 'postgres', name),
    );
    const contents = locks.map((file) => readFileSync(file, 'utf8'));
    await first.release();
    const account = postgresAccount();
    const other = spawn('sleep', ['120'], { ...account, cwd: '/' });
    onTestFinished(() => other.kill());
    locks.forEach((file, index) => {
      writeFileSync(file, contents[index].replace(/^\d+/, other.pid));
      if (account) chownSync(file, account.uid, account.gid);
    });

    expect(await (await open(dataDir)).sql`select 1 as one`).toEqual([{ one: 1 }]);
    expect(other.signalCode).toBeNull();
  },
);

// Run by an ordinary user, every other test here shows the same.
test.runIf(isRoot)('it works for an ordinary user', () => {
  const home = mkdtempSync('/tmp/outbox-console-');
  onTestFinished(() => rmSync(home, { recursive: true }));
  const account = { uid: 65_534, gid: 65_534 };
  chownSync(home, account.uid, account.gid);
  const contents = `
    import postgres from 'postgres';
    import { openPrivatePostgres } from './private-postgres';
    const server = await openPrivatePostgres('data');
    const sql = postgres(await server.database('test'));
    console.log((await sql\`select current_database() as name\`)[0].name);
    await sql.end();
    await server.release();`;
  const { outputFiles } = buildSync({
    stdin: { contents, resolveDir: import.meta.dirname },
    ...{ bundle: true, platform: 'node', format: 'esm', write: false },
  });
  // Node itself may lie where that user cannot read, so it starts as root and then becomes the user.
  const input = `process.setgroups([]); process.setgid(${account.gid}); process.setuid(${account.uid});${outputFiles[0].text}`;
  const run = spawnSync(process.execPath, ['--input-type=module'], { input, cwd: home, encoding: 'utf8' });
  expect(run).toMatchObject({ status: 0, stdout: 'test\n', stderr: '' });
  expect(statSync(path.join(home, 'data/postgres')).uid).toBe(account.uid);
});

test('without the programs it says how to install them', async () => {
  vi.stubEnv('POSTGRES_BIN', scratchFolder());
  onTestFinished(() => vi.unstubAllEnvs());
  await expect(openPrivatePostgres(scratchFolder())).rejects.toThrow(
    /Install them with `.+ install postgresql/,
  );
});

test('data of another major version is left alone, and the version is named', async () => {
  const dataDir = scratchFolder();
  mkdirSync(path.join(dataDir, 'postgres'));
  writeFileSync(path.join(dataDir, 'postgres/PG_VERSION'), '99\n');
  await expect(openPrivatePostgres(dataDir)).rejects.toThrow('written by PostgreSQL 99');
});
