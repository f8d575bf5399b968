import { execFile } from 'node:child_process';
import { cpSync, existsSync, lstatSync, readdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { scratchFolder } from '@/test/support/console-process';

const checkout = path.join(import.meta.dirname, '../..');

// What `npm run` and Vitest put in the environment would tie the installation to this checkout.
const environment = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) => !/^(npm_(package|lifecycle|config_local)|NODE_ENV$|NODE_PATH$)/.test(name),
    ),
  ),
  PATH: process.env.PATH.split(path.delimiter)
    .filter((folder) => !folder.includes('node_modules'))
    .join(path.delimiter),
};

async function run(cwd, [program, ...args], env = {}) {
  return (await promisify(execFile)(program, args, { cwd, env: { ...environment, ...env } })).stdout;
}

export async function packTarball() {
  const folder = scratchFolder();
  const [{ filename }] = JSON.parse(
    await run(checkout, ['npm', 'pack', '--json', '--pack-destination', folder]),
  );
  return path.join(folder, filename);
}

/** A repository of the files as they are now, committed or not. `change` can edit them first. */
export async function gitUrl(change = () => undefined) {
  const folder = scratchFolder();
  const files = (
    await run(checkout, ['git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard'])
  ).split('\0');
  for (const file of files.filter((name) => name && existsSync(path.join(checkout, name))))
    cpSync(path.join(checkout, file), path.join(folder, file));
  change(folder);
  await run(folder, ['git', 'init', '--quiet']);
  await run(folder, ['git', 'add', '--force', '.']);
  await run(folder, [
    'git',
    '-c',
    'user.name=Test',
    '-c',
    'user.email=test@example.com',
    'commit',
    '--no-gpg-sign',
    '-qm',
    'Test',
  ]);
  return `git+file://${folder}`;
}

const npmInstall = ['npm', 'install', '--prefer-offline', '--no-audit', '--no-fund'];

/** Installs into an empty project. Returns the options that make `startCommand` and `runCommand` use it. */
export async function install(specifier, env) {
  const cwd = scratchFolder();
  writeFileSync(path.join(cwd, 'package.json'), '{ "private": true }');
  await run(cwd, [...npmInstall, specifier], env);
  return { cwd, command: path.join(cwd, 'node_modules/.bin/outbox-console') };
}

/** `prefix` stands in for npm's global folder. */
export const installGlobally = (prefix, args) => run(prefix, [...npmInstall, '--prefix', prefix, ...args]);

export const filesIn = (folder) =>
  readdirSync(folder, { recursive: true }).map((name) => ({
    name,
    stats: lstatSync(path.join(folder, name)),
  }));
