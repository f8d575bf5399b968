import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { findProgram } from '@/scripts/setup/programs.js';
import { scratchFolder } from '@/test/support/console-process';

/** A real nginx with deploy/nginx.conf, changed only as its comment says. It stops with the test. */
export async function startNginx(port, upstream, basePath) {
  const folder = scratchFolder();
  chmodSync(folder, 0o755);
  const location = readFileSync(new URL('../../deploy/nginx.conf', import.meta.url), 'utf8')
    .replace('http://127.0.0.1:3000', upstream)
    .replace('location / {', `location ${basePath || '/'} {`);
  const spools = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map(
    (name) => `${name}_temp_path ${name};`,
  );
  writeFileSync(
    path.join(folder, 'nginx.conf'),
    `daemon off; pid nginx.pid; events {}
     http { access_log off; ${spools.join(' ')}
       server { listen 127.0.0.1:${port};\n${location} } }`,
  );
  const nginx = spawn(findProgram(['nginx']), ['-p', folder, '-c', 'nginx.conf', '-e', 'stderr'], {
    stdio: 'inherit',
  });
  const exited = once(nginx, 'exit');
  onTestFinished(() => (nginx.kill(), exited));
  await expect.poll(async () => (await fetch(`http://127.0.0.1:${port}${basePath}/readyz`)).status).toBe(200);
}
