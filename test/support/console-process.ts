import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { stringify } from 'yaml';
import { createStore } from './database';
import { freePort } from './server';

const builtCommand = path.join(import.meta.dirname, '../../dist/cli.js');

export const scratchFolder = () =>
  mkdtempSync(path.join(process.env.TEST_SCRATCH ?? tmpdir(), 'outbox-console-'));

/** Runs the built command to its end. */
export function runCommand(args, { env, command = builtCommand, ...options } = {}) {
  return new Promise((resolve) => {
    execFile(
      process.execPath,
      [command, ...args],
      { ...options, env: { ...process.env, ...env } },
      (error, stdout, stderr) => resolve({ code: error?.code ?? 0, stdout, stderr }),
    );
  });
}

/** Starts `serve` or `demo` from the build, and waits until it listens. The caller stops it. */
export async function startCommand(args, settings = {}) {
  const { env, port = await freePort(), command = builtCommand, ...options } = settings;
  const child = spawn(process.execPath, [command, ...args, '--port', String(port)], {
    ...options,
    env: { ...process.env, ...env },
  });
  const exited = once(child, 'exit');
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += chunk));
  while (!output.includes('is running at')) {
    // Any outgoing connection can be given the port between its choice and its use.
    if (child.exitCode !== null && !settings.port && output.includes('EADDRINUSE'))
      return startCommand(args, settings);
    if (child.exitCode !== null) throw new Error(`The console did not start:\n${output}`);
    await sleep(20);
  }
  const url = `http://127.0.0.1:${port}`;
  return {
    url,
    child,
    output: () => output,
    stop: (signal = 'SIGTERM') => (child.kill(signal), exited),
    /** A caller of /api/v1 with this token, or with none. */
    api: (token) => async (method, route, body) => {
      const headers = {
        'content-type': 'application/json',
        ...(token && { authorization: `Bearer ${token}` }),
      };
      const response = await fetch(`${url}/api/v1${route}`, {
        method,
        headers,
        body: body && JSON.stringify(body),
      });
      const text = await response.text();
      const isJson = response.headers.get('content-type')?.startsWith('application/json');
      return { status: response.status, headers: response.headers, body: isJson ? JSON.parse(text) : text };
    },
  };
}

/** Writes a config with a store of its own. Pass `args` to any command. */
export async function writeConfig(sources, settings = {}) {
  const folder = scratchFolder();
  const file = path.join(folder, 'outbox-console.yaml');
  const store = settings.store ?? (await createStore()).url;
  writeFileSync(file, stringify({ secret: 'a secret for tests only', ...settings, store, sources }));
  return { file, store, args: ['--config', file, '--data-dir', path.join(folder, 'data')] };
}

/** Adds `<role>@example.com` through the command line, and returns a token of theirs. */
export async function tokenFor(args, role, email = `${role}@example.com`, options = {}) {
  await runCommand(['user', 'add', email, '--role', role, ...args], options);
  return (await runCommand(['token', 'create', email, ...args], options)).stdout.trim();
}
