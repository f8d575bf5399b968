import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';

/** For what is slow to make and serves every checkout. */
export const cacheFolder = path.join(
  process.env.XDG_CACHE_HOME || path.join(homedir(), '.cache'),
  'outbox-console',
);

/**
 * Its output goes to standard error, which leaves standard output to the command that follows the set-up.
 * @param {string[]} command
 * @param {Record<string, string>} [environment]
 */
export function run([program = '', ...args], environment) {
  const { status, error } = spawnSync(program, args, {
    stdio: [0, 2, 2],
    env: { ...process.env, ...environment },
  });
  if (status !== 0)
    throw new Error(`\`${[program, ...args].join(' ')}\` failed${error ? `: ${error.message}` : '.'}`);
}

/** @param {string[]} inputs files and folders */
function fingerprintOf(inputs) {
  const hash = createHash('sha256');
  const files = inputs
    .filter((input) => existsSync(input))
    .flatMap((input) =>
      statSync(input).isDirectory()
        ? readdirSync(input, { recursive: true, encoding: 'utf8' }).map((name) => path.join(input, name))
        : [input],
    )
    .filter((file) => !file.endsWith('.test.ts') && statSync(file).isFile());
  for (const file of files.sort()) hash.update(file).update(readFileSync(file));
  return hash.digest('hex');
}

/**
 * Returns undefined if the inputs are as the stamp last saw them, and otherwise a function that renews the stamp.
 * @param {string} stampFile
 * @param {string[]} inputs
 * @param {string} [setting] what else the result depends on
 * @returns {(() => void) | undefined}
 */
export function outdated(stampFile, inputs, setting = '') {
  const fingerprint = fingerprintOf(inputs) + setting;
  if (existsSync(stampFile) && readFileSync(stampFile, 'utf8') === fingerprint) return undefined;
  return () => writeFileSync(stampFile, fingerprint);
}
