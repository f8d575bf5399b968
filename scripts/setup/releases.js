import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import path from 'node:path';
import { cacheFolder } from './steps.js';

/** What `npm run test:upgrade` upgrades from. `metricCount` is how many metrics the release can report. */
export const releases = [{ commit: '669554d15dcfaf870d475641e1c4c43f40e54386', metricCount: 19 }];

// Outside the checkout, so that a release can find none of today's packages, and `npm ci` does not delete it.
const cache = path.join(cacheFolder, 'releases');

/** @param {string} commit */
export const commandOfRelease = (commit) => path.join(cache, commit, 'dist/cli.js');

/** @param {string} commit */
function buildRelease(commit) {
  if (spawnSync('git', ['cat-file', '-e', commit]).status !== 0)
    throw new Error(`The released commit ${commit} is not in this clone. Run \`git fetch --unshallow\`.`);
  console.error(`Building the release ${commit.slice(0, 7)} in ${cache}. This is done once.`);
  mkdirSync(cache, { recursive: true });
  const folder = mkdtempSync(path.join(cache, 'unfinished-'));
  try {
    execFileSync('tar', ['-x', '-C', folder], {
      input: execFileSync('git', ['archive', commit], { maxBuffer: Infinity }),
    });
    execFileSync('npm', ['run', 'build'], { cwd: folder, stdio: [0, 2, 2] });
    renameSync(folder, path.join(cache, commit));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Builds each release from the git history, with the packages of its own lock file. */
export function buildReleases() {
  for (const { commit } of releases) if (!existsSync(commandOfRelease(commit))) buildRelease(commit);
}
