import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { scratchFolder, startCommand, writeConfig } from '@/test/support/console-process';
import { gitUrl, installGlobally } from './install';

/**
 * git.test.ts builds from scratch. This repository holds the checkout's build instead, and its build step only imports
 * one small package, which still fails unless the install has put the packages in its clone.
 */
function reuseBuild(folder) {
  const at = (name) => path.join(folder, name);
  cpSync('dist', at('dist'), { recursive: true, filter: (file) => !file.endsWith('dist/pages/cache') });
  const [manifest, lock] = ['package.json', 'package-lock.json'].map((name) =>
    JSON.parse(readFileSync(at(name), 'utf8')),
  );
  const devDependencies = { clsx: manifest.devDependencies.clsx };
  const packages = {
    '': { ...lock.packages[''], devDependencies },
    'node_modules/clsx': lock.packages['node_modules/clsx'],
  };
  writeFileSync(at('package.json'), JSON.stringify({ ...manifest, devDependencies }));
  writeFileSync(at('package-lock.json'), JSON.stringify({ ...lock, packages }));
  writeFileSync(at('scripts/setup/build.js'), "export const build = () => import('clsx');");
}

test(
  'a global install from a git URL names the command to run, and that one works',
  { timeout: 600_000 },
  async () => {
    const prefix = scratchFolder();
    onTestFinished(() => rmSync(prefix, { recursive: true }));
    const url = await gitUrl(reuseBuild);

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
