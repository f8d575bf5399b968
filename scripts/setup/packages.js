import { statSync } from 'node:fs';
import { run } from './steps.js';

/** @param {string} file */
const changedAt = (file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;

export function installPackages() {
  // npm writes this file last in every install.
  if (changedAt('node_modules/.package-lock.json') + 1000 >= changedAt('package-lock.json')) return;
  console.error('Installing packages with `npm ci`.');
  run(['npm', 'ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund']);
}
