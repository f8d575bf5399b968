import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { run } from './steps.js';

/** @typedef {{ names: string[], setting?: string, 'apt-get': string, dnf: string, brew: string }} Program */

/** @type {Record<string, Program>} */
const programs = {
  postgres: {
    names: ['initdb'],
    setting: 'POSTGRES_BIN',
    'apt-get': 'postgresql',
    dnf: 'postgresql-server',
    brew: 'postgresql@17',
  },
  chromium: {
    // The shell takes a quarter less processor time than the whole browser.
    names: [
      'chromium-headless-shell',
      'chromium',
      'chromium-browser',
      'google-chrome',
      'Google Chrome',
      'Chromium',
    ],
    setting: 'CHROMIUM_PATH',
    // What it recommends would start printing and network discovery services.
    'apt-get': '--no-install-recommends chromium-headless-shell fonts-liberation',
    dnf: 'chromium',
    brew: 'google-chrome',
  },
  pgbouncer: { names: ['pgbouncer'], 'apt-get': 'pgbouncer', dnf: 'pgbouncer', brew: 'pgbouncer' },
  curl: { names: ['curl'], 'apt-get': 'curl', dnf: 'curl', brew: 'curl' },
  jq: { names: ['jq'], 'apt-get': 'jq', dnf: 'jq', brew: 'jq' },
  nginx: { names: ['nginx'], 'apt-get': 'nginx-light', dnf: 'nginx', brew: 'nginx' },
  openssl: { names: ['openssl'], 'apt-get': 'openssl', dnf: 'openssl', brew: 'openssl' },
  podman: {
    names: ['podman'],
    'apt-get': '--no-install-recommends podman runc',
    dnf: 'podman',
    brew: 'podman',
  },
  runc: { names: ['runc'], 'apt-get': 'runc', dnf: 'runc', brew: 'runc' },
  debootstrap: { names: ['debootstrap'], 'apt-get': 'debootstrap', dnf: 'debootstrap', brew: 'debootstrap' },
  // What it recommends would start a node exporter.
  prometheus: {
    names: ['promtool'],
    'apt-get': '--no-install-recommends prometheus',
    dnf: 'prometheus',
    brew: 'prometheus',
  },
  rabbitmq: {
    names: ['rabbitmq-server'],
    'apt-get': 'rabbitmq-server',
    dnf: 'rabbitmq-server',
    brew: 'rabbitmq',
  },
};

/**
 * The first of these programs on the PATH or in a folder where packages put them.
 * @param {string[]} names
 * @returns {string | undefined}
 */
export function findProgram(names) {
  const versioned = ['/usr/lib/postgresql', '/usr', '/opt/homebrew/opt', '/usr/local/opt']
    .filter((parent) => existsSync(parent))
    .flatMap((parent) => readdirSync(parent).map((name) => path.join(parent, name, 'bin')));
  const applications = ['Google Chrome', 'Chromium'].map(
    (name) => `/Applications/${name}.app/Contents/MacOS`,
  );
  const folders = [
    ...(process.env.PATH ?? '').split(path.delimiter),
    '/usr/sbin',
    ...versioned,
    ...applications,
  ];
  return folders
    .flatMap((folder) => names.map((name) => path.join(folder, name)))
    .find((file) => existsSync(file));
}

/** @returns {string | undefined} */
export function findChromium() {
  return process.env.CHROMIUM_PATH ?? findProgram(programs.chromium?.names ?? []);
}

/** @param {string} step */
export function installProgram(step) {
  const program = programs[step];
  if (!program) throw new Error(`There is no set-up step named ${step}.`);
  if (process.env[program.setting ?? ''] || findProgram(program.names)) return;

  const manager = /** @type {const} */ (['apt-get', 'dnf', 'brew']).find((name) => findProgram([name]));
  if (!manager)
    throw new Error(`${step} is missing, and no known package manager is here. Install it and try again.`);
  installSystemPackages(step, manager, program[manager].split(' '));
}

let hasFreshLists = false;

/**
 * @param {string} what
 * @param {'apt-get' | 'dnf' | 'brew'} manager
 * @param {string[]} packages
 */
export function installSystemPackages(what, manager, packages) {
  const sudo = manager === 'brew' || process.getuid?.() === 0 ? [] : ['sudo'];
  const install = [...sudo, manager, 'install', ...(manager === 'brew' ? [] : ['-y']), ...packages];
  console.error(`${what} is missing. Installing it with \`${install.join(' ')}\`.`);
  if (manager === 'apt-get' && !hasFreshLists) run([...sudo, manager, 'update']);
  hasFreshLists = true;
  run(install, { DEBIAN_FRONTEND: 'noninteractive' });
}
