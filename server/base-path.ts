import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';

interface NextConfig {
  basePath: string;
}

export function packageFolder(): string {
  return path.dirname(createRequire(import.meta.url).resolve('outbox-console/package.json'));
}

const buildManifest = (): string => path.join(packageFolder(), 'dist/pages/required-server-files.json');

/** next.config.js with its defaults, as the build read it. */
export function builtNextConfig(): NextConfig {
  if (!existsSync(buildManifest())) throw new Error('The pages have not been built. Run `npm run build`.');
  return (JSON.parse(readFileSync(buildManifest(), 'utf8')) as { config: NextConfig }).config;
}

/** The sub-path that the pages were built for, such as `/outbox`, or ''. It is part of every link in them. */
export function builtBasePath(): string {
  // Commands that serve no pages work without a build of them.
  return existsSync(buildManifest()) ? builtNextConfig().basePath : '';
}
