import { type ChildProcess, execFileSync, spawn, spawnSync } from 'node:child_process';
import { chownSync, closeSync, mkdirSync, openSync } from 'node:fs';

/** The account to run PostgreSQL as if the console runs as root, which PostgreSQL refuses to do. */
export function postgresAccount(): { uid: number; gid: number } | undefined {
  if (process.getuid?.() !== 0) return undefined;
  const name = spawnSync('id', ['postgres']).status === 0 ? 'postgres' : 'nobody';
  const id = (flag: string): number => Number(execFileSync('id', [flag, name], { encoding: 'utf8' }));
  return { uid: id('-u'), gid: id('-g') };
}

/** Makes a folder that only PostgreSQL's account can enter. */
export function makePostgresFolder(folder: string): void {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const account = postgresAccount();
  if (account) chownSync(folder, account.uid, account.gid);
}

/** Runs `initdb` or `postgres` on a cluster's folder, with its output appended to a file. */
export function runPostgresProgram(
  program: string,
  folder: string,
  args: string[],
  logFile: string,
): ChildProcess {
  const account = postgresAccount();
  const log = openSync(logFile, 'a', 0o600);
  const opened = openSync(folder, 'r');
  // That account may be unable to enter a parent folder, such as /root, so it gets the folder as an open descriptor.
  const dataPath = account && process.platform === 'linux' ? '/proc/self/fd/3' : folder;
  try {
    return spawn(program, ['-D', dataPath, ...args], {
      ...account,
      cwd: '/',
      // The console's own environment holds connection strings, and PG* settings that would redirect the server.
      env: { PATH: process.env.PATH, LC_ALL: 'C', NODE_ENV: process.env.NODE_ENV },
      // Its own process group: Ctrl-C must reach the console first, which finishes its batch and then stops this.
      detached: true,
      stdio: ['ignore', log, log, opened],
    });
  } finally {
    closeSync(log);
    closeSync(opened);
  }
}
