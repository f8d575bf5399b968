import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';

export function packageFolder(): string {
  return path.dirname(createRequire(import.meta.url).resolve('outbox-console/package.json'));
}

/** The sub-path that the pages were built for, such as `/outbox`, or ''. It is part of every link in them. */
export function builtBasePath(): string {
  const manifest = path.join(packageFolder(), '.next', 'routes-manifest.json');
  // Commands that serve no pages work without a build of them.
  if (!existsSync(manifest)) return '';
  return (JSON.parse(readFileSync(manifest, 'utf8')) as { basePath: string }).basePath;
}
