import { existsSync } from 'node:fs';
import { build } from './build.js';
import { installPackages } from './packages.js';

/** Unless told to copy it, npm links a global package to its temporary clone, deletes the clone, and reports success. */
function wouldLeaveBrokenLink() {
  const { _PACOTE_NO_PREPARE_: gitUrls, npm_config_global, npm_config_location } = process.env;
  const isGlobal = npm_config_global === 'true' || npm_config_location === 'global';
  return Boolean(gitUrls) && isGlobal && process.env.npm_config_install_links !== 'true';
}

/** What npm runs before it packs a checkout, or installs one from a git URL. */
export async function prepare() {
  if (wouldLeaveBrokenLink())
    throw new Error(
      `A global install from git needs one more flag. Run: npm install --global --install-links ${process.env._PACOTE_NO_PREPARE_?.split('\n').at(-1)}`,
    );
  // A global install leaves the clone without packages.
  if (!existsSync('node_modules/next')) installPackages();
  await build();
}
