import { rmSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { scratchFolder, startCommand, writeConfig } from '@/test/support/console-process';
import { gitUrl, installGlobally } from './install';

test(
  'a global install from a git URL names the command to run, and that one works',
  { timeout: 600_000 },
  async () => {
    const prefix = scratchFolder();
    onTestFinished(() => rmSync(prefix, { recursive: true }));
    const url = await gitUrl({ withBuild: true });

    const refusal = await installGlobally(prefix, ['--global', url]).catch((error) => error);
    const [, advice] = /Run: npm install (.+)/.exec(refusal.stderr);
    expect(advice).toContain(`--global --install-links ${url}`);
    await installGlobally(prefix, advice.split(' '));

    const { args } = await writeConfig({});
    const server = await startCommand(['serve', ...args], {
      command: path.join(prefix, 'bin/outbox-console'),
    });
    onTestFinished(() => server.stop());
    expect((await fetch(`${server.url}/sign-in`)).status).toBe(200);
  },
);
