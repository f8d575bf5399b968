import { cpSync, existsSync, readdirSync, renameSync, rmSync } from 'node:fs';

/** Next loads its own files by name, and the SQL parser its WebAssembly. Every other package is bundled. */
export const unbundled = ['next', 'libpg-query'];

const unused = [
  // Next's image optimizer, which is off. Its binaries would tie the package to one processor and system.
  ...['sharp', '@img', 'detect-libc', 'semver'],
  // The pages have bundled these, and the trace lists some of their sources all the same.
  '@aws-sdk',
];

/** Fills dist/node_modules, which is shipped, so that installing the console installs no other package. */
export function collectRuntime() {
  if (existsSync('dist/pages/node_modules'))
    throw new Error(
      `Next left ${readdirSync('dist/pages/node_modules').join(', ')} out of the pages' bundle, and an installed console would lack it. Import it only in the launcher.`,
    );
  renameSync('dist/pages/standalone/node_modules', 'dist/node_modules');
  rmSync('dist/pages/standalone', { recursive: true });
  for (const name of unused) rmSync(`dist/node_modules/${name}`, { recursive: true, force: true });
  for (const name of ['libpg-query', '@pgsql/types'])
    cpSync(`node_modules/${name}`, `dist/node_modules/${name}`, { recursive: true });
}
