import { statSync } from 'node:fs';
import { run } from './steps.js';

/** @param {string} file */
const changedAt = (file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;

/** @param {string} [folder] */
export function installPackages(folder = '.') {
  // npm writes this file last in every install.
  if (
    changedAt(`${folder}/node_modules/.package-lock.json`) + 1000 >=
    changedAt(`${folder}/package-lock.json`)
  )
    return;
  console.error('Installing packages with `npm ci`.');
  // Within a global install, npm would otherwise take that install's place from the environment.
  const place = ['--prefix', folder, '--global=false', '--location=project'];
  run(['npm', 'ci', ...place, '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund']);
}
