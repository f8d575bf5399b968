import { outdated, run } from './steps.js';

const shared = ['contract', 'driver', 'outbox', 'db', 'core', 'server', 'package-lock.json', 'tsconfig.json'];

/** The command alone, which takes under a second. */
export async function buildCommand() {
  const stampCommand = outdated('dist/inputs.sha256', [...shared, 'cli', 'demo']);
  if (stampCommand) {
    const esbuild = await import('esbuild');
    await esbuild.build({
      entryPoints: { cli: 'cli/main.ts' },
      outdir: 'dist',
      bundle: true,
      platform: 'node',
      format: 'esm',
      packages: 'external',
    });
    stampCommand();
  }
}

export async function build() {
  await buildCommand();
  const stampPages = outdated(
    '.next/inputs.sha256',
    [...shared, 'app', 'components', 'public', 'next.config.js', 'postcss.config.js'],
    process.env.NEXT_PUBLIC_BASE_PATH,
  );
  if (stampPages) {
    console.error('Building the dashboard. This takes about a minute.');
    run([process.execPath, 'node_modules/next/dist/bin/next', 'build'], { NEXT_TELEMETRY_DISABLED: '1' });
    stampPages();
  }
}
