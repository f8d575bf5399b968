import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  realpathSync,
  renameSync,
  rmSync,
  symlinkSync,
} from 'node:fs';
import path from 'node:path';
import { findProgram } from './programs.js';
import { cacheFolder, run } from './steps.js';

/** The files of a stand-in for the `node` image, so that the image's tests need no registry. */
export const baseImageArchive = path.join(cacheFolder, `base-image-${process.version}.tar`);

/** A minimal Debian with the Node.js and npm that run this script. */
export function makeBaseImage() {
  if (existsSync(baseImageArchive)) return;
  if (process.getuid?.() !== 0)
    throw new Error(
      'debootstrap needs root. Run this as root, or run `npm run test:cluster`, which needs no image.',
    );
  console.error(`Making a base image with debootstrap, as ${baseImageArchive}. This is done once.`);
  mkdirSync(cacheFolder, { recursive: true });
  const folder = mkdtempSync(path.join(cacheFolder, 'unfinished-'));
  const root = path.join(folder, 'root');
  try {
    run(['debootstrap', '--variant=minbase', 'bookworm', root]);
    const npm = path.resolve(realpathSync(findProgram(['npm']) ?? 'npm'), '../..');
    cpSync(process.execPath, path.join(root, 'usr/local/bin/node'));
    cpSync(npm, path.join(root, 'usr/local/lib/node_modules/npm'), {
      recursive: true,
      verbatimSymlinks: true,
    });
    symlinkSync('../lib/node_modules/npm/bin/npm-cli.js', path.join(root, 'usr/local/bin/npm'));
    run(['tar', '-cf', `${root}.tar`, '-C', root, '--exclude=./var/cache/apt', '.']);
    renameSync(`${root}.tar`, baseImageArchive);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
