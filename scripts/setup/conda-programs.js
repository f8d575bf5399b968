import { existsSync } from 'node:fs';
import path from 'node:path';
import { findProgram } from './programs.js';
import { run } from './steps.js';

/**
 * The conda-forge packages of programs that Debian lacks, with the command that each brings. Where a `version` is needed,
 * the command on the PATH will not do.
 * @type {Map<string, { command: string, version?: string }>}
 */
const programs = new Map([
  ['seaweedfs', { command: 'weed' }],
  ['etcd', { command: 'etcd' }],
  ['kubernetes-server', { command: 'kube-apiserver', version: '>=1.34' }],
  ['kubernetes-client', { command: 'kubectl', version: '>=1.34' }],
  ['kubernetes-helm', { command: 'helm', version: '>=4' }],
  ['nodejs', { command: 'node', version: '>=22.18' }],
]);

/** @param {string} step */
const prefixOf = (step) => path.resolve('node_modules/.cache', step);

/** @param {string} step */
export const isCondaProgram = (step) => programs.has(step);

/**
 * @param {string} step
 * @returns {string | undefined}
 */
export function findCondaProgram(step) {
  const { command = step, version } = programs.get(step) ?? {};
  const installed = path.join(prefixOf(step), 'bin', command);
  if (existsSync(installed)) return installed;
  if (!version) return findProgram([command]);
  const isNewEnough = process.versions.node.localeCompare(version.slice(2), 'en', { numeric: true }) >= 0;
  return command === 'node' && isNewEnough ? process.execPath : undefined;
}

/** @param {string} step */
export function installCondaProgram(step) {
  if (findCondaProgram(step)) return;
  const { command, version = '' } = programs.get(step) ?? {};
  if (!findProgram(['micromamba']))
    throw new Error(
      `${step} is missing. Put \`${command}${version}\` or \`micromamba\` on the PATH, and try again.`,
    );
  const install = ['micromamba', 'create', '-y', '-p', prefixOf(step), '-c', 'conda-forge', step + version];
  console.error(`${step} is missing. Installing it with \`${install.join(' ')}\`.`);
  run(install);
}
