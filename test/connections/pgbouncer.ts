import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { postgresAccount } from '@/db/private-postgres/run-program';
import { findProgram } from '@/scripts/setup/programs';
import { freePort } from '@/test/support/server';

/** PgBouncer in front of one database. By default, its clients' transactions take turns on two server connections. */
export async function startPgBouncer(databaseUrl, settings = []) {
  const { hostname, port, username, password, pathname } = new URL(databaseUrl);
  const folder = mkdtempSync(path.join(tmpdir(), 'outbox-console-pgbouncer-'));
  const file = path.join(folder, 'pgbouncer.ini');
  const ownPort = await freePort();
  const target = `host=${hostname} port=${port || 5432} dbname=${pathname.slice(1)} user=${username}`;
  chmodSync(folder, 0o755);
  writeFileSync(
    file,
    `[databases]
shop = ${target}${password && ` password=${decodeURIComponent(password)}`}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = ${ownPort}
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = 2
server_round_robin = 1
${settings.join('\n')}
`,
  );

  // Like PostgreSQL, it refuses to run as root.
  const child = spawn(findProgram(['pgbouncer']), [file], { ...postgresAccount(), cwd: folder });
  const exited = once(child, 'exit');
  let output = '';
  child.stderr.on('data', (chunk) => (output += chunk));
  while (!output.includes('process up')) {
    if (child.exitCode !== null) throw new Error(`PgBouncer did not start:\n${output}`);
    await sleep(20);
  }
  return {
    url: `postgres://${username}@127.0.0.1:${ownPort}/shop`,
    async stop() {
      child.kill('SIGQUIT');
      await exited;
      rmSync(folder, { recursive: true });
    },
  };
}
