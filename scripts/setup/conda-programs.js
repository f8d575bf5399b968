import { existsSync } from 'node:fs';
import path from 'node:path';
import { findProgram } from './programs.js';
import { run } from './steps.js';

/** The conda-forge packages of programs that Debian lacks, with the command that each brings. */
const commands = new Map([['seaweedfs', 'weed']]);

/** @param {string} step */
const prefixOf = (step) => path.resolve('node_modules/.cache', step);

/** @param {string} step */
export const isCondaProgram = (step) => commands.has(step);

/**
 * @param {string} step
 * @returns {string | undefined}
 */
export function findCondaProgram(step) {
  const command = commands.get(step) ?? step;
  const installed = path.join(prefixOf(step), 'bin', command);
  return existsSync(installed) ? installed : findProgram([command]);
}

/** @param {string} step */
export function installCondaProgram(step) {
  if (findCondaProgram(step)) return;
  if (!findProgram(['micromamba']))
    throw new Error(
      `${step} is missing. Put \`${commands.get(step)}\` or \`micromamba\` on the PATH, and try again.`,
    );
  const install = ['micromamba', 'create', '-y', '-p', prefixOf(step), '-c', 'conda-forge', step];
  console.error(`${step} is missing. Installing it with \`${install.join(' ')}\`.`);
  run(install);
}
