import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import path from 'node:path';

/** @typedef {{ version: string, license?: string, dependencies?: Record<string, string> }} Locked */

const isNotice = (/** @type {string} */ file) => /^(licen[cs]e|notice|copying)/i.test(path.basename(file));

/** The packages that the command, the pages and their styles import by name. */
async function importedPackages() {
  const esbuild = await import('esbuild');
  const { metafile } = await esbuild.build({
    entryPoints: ['cli/main.ts', 'instrumentation-client.ts', 'app/**/*.tsx', 'app/**/route.ts'],
    outdir: 'dist',
    write: false,
    metafile: true,
    bundle: true,
    splitting: true,
    platform: 'node',
    format: 'esm',
    packages: 'external',
    logLevel: 'error',
  });
  return Object.values(metafile.inputs)
    .flatMap(({ imports }) => imports)
    .filter(({ external, path }) => external && !isBuiltin(path) && !/^(\.|@\/|<|data:)/.test(path))
    .map(({ path }) => path.split('/', path.startsWith('@') ? 2 : 1).join('/'));
}

/**
 * The folders of these packages and of all that they depend on. A bundle holds only some of them.
 * @param {string[]} names
 * @param {Record<string, Locked>} locked
 */
function withDependencies(names, locked) {
  const folders = new Set(names.map((name) => `node_modules/${name}`));
  for (const folder of folders)
    for (const name of Object.keys(locked[folder]?.dependencies ?? {})) {
      let parent = folder;
      while (parent !== '.' && !locked[`${parent}/node_modules/${name}`]) parent = path.posix.dirname(parent);
      folders.add(path.posix.join(parent, 'node_modules', name));
    }
  return [...folders].sort();
}

/** @param {string} folder */
function noticeFilesOf(folder) {
  const own = readdirSync(folder).filter(isNotice);
  // Next carries copies of other packages, each with its licence.
  const copies = path.join(folder, 'dist/compiled');
  const carried = existsSync(copies) ? readdirSync(copies, { recursive: true, encoding: 'utf8' }) : [];
  return [...own, ...carried.filter(isNotice).map((file) => path.join('dist/compiled', file))];
}

/** Bundling leaves the packages' licence files behind, and their licences ask that these go with every copy. */
export async function writeNotices() {
  /** @type {Record<string, Locked>} */
  const locked = JSON.parse(readFileSync('package-lock.json', 'utf8')).packages;
  const sections = withDependencies([...(await importedPackages()), 'react-dom'], locked).map((folder) => {
    const { version, license = 'see below' } = locked[folder] ?? {};
    const texts = noticeFilesOf(folder).map(
      (file) => `--- ${file}\n\n${readFileSync(path.join(folder, file), 'utf8').trim()}`,
    );
    return [`=== ${folder.split('node_modules/').at(-1)} ${version} (${license})`, ...texts].join('\n\n');
  });
  writeFileSync(
    'dist/third-party-notices.txt',
    `Outbox Console includes parts of these packages, under their own licences.\n\n${sections.join('\n\n')}\n`,
  );
}
