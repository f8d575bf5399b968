import { rmSync } from 'node:fs';
import { writeNotices } from './notices.js';
import { collectRuntime, unbundled } from './runtime-packages.js';
import { outdated, run } from './steps.js';

const shared = [
  ...['contract', 'driver', 'outbox', 'db', 'core', 'server'],
  ...['package-lock.json', 'tsconfig.json', 'scripts/setup/build.js', 'scripts/setup/runtime-packages.js'],
];

/** The command alone, with its packages bundled, which takes about a second. */
export async function buildCommand() {
  const stampCommand = outdated('dist/inputs.sha256', [...shared, 'cli', 'demo', 'package.json']);
  if (!stampCommand) return;
  const esbuild = await import('esbuild');
  rmSync('dist/chunks', { recursive: true, force: true });
  await esbuild.build({
    entryPoints: { cli: 'cli/main.ts' },
    outdir: 'dist',
    bundle: true,
    platform: 'node',
    format: 'esm',
    external: unbundled,
    // What is imported on first use, such as AWS's credential chain, is not read at every start.
    splitting: true,
    chunkNames: 'chunks/[name]-[hash]',
    // Less to parse at each start. Names stay, and lines stay short, so that a stack trace can be read.
    minifyWhitespace: true,
    lineLimit: 200,
    // Only ES modules can be trimmed to the parts in use.
    mainFields: ['module', 'main'],
    // CommonJS packages require Node's own modules.
    banner: { js: "const require = process.getBuiltinModule('node:module').createRequire(import.meta.url);" },
  });
  stampCommand();
}

export async function build() {
  await buildCommand();
  const stampPages = outdated(
    'dist/pages/inputs.sha256',
    [...shared, 'app', 'components', 'public', 'next.config.js', 'postcss.config.js'],
    process.env.NEXT_PUBLIC_BASE_PATH,
  );
  if (stampPages) {
    console.error('Building the dashboard. This takes about a minute.');
    // The pages would load that copy of Next while the other one renders them.
    rmSync('dist/node_modules', { recursive: true, force: true });
    run([process.execPath, 'node_modules/next/dist/bin/next', 'build'], { NEXT_TELEMETRY_DISABLED: '1' });
    collectRuntime();
    await writeNotices();
    stampPages();
  }
}
