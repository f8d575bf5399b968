import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { ConsoleError } from '@/contract/errors';

const versionedParents = ['/usr/lib/postgresql', '/usr', '/opt/homebrew/opt', '/usr/local/opt'];

const installCommand =
  process.platform === 'darwin'
    ? 'brew install postgresql@17'
    : existsSync('/usr/bin/dnf')
      ? 'sudo dnf install postgresql-server'
      : 'sudo apt-get install postgresql';

function candidateFolders(): string[] {
  if (process.env.POSTGRES_BIN) return [process.env.POSTGRES_BIN];
  const versioned = versionedParents
    .filter((parent) => existsSync(parent))
    .flatMap((parent) => readdirSync(parent).map((name) => path.join(parent, name, 'bin')))
    .filter((folder) => /postgres|pgsql/.test(folder))
    .sort((a, b) => b.localeCompare(a, 'en', { numeric: true }));
  return [...(process.env.PATH ?? '').split(path.delimiter), ...versioned];
}

function majorVersion(folder: string): string | undefined {
  return /\d+/.exec(execFileSync(path.join(folder, 'postgres'), ['--version'], { encoding: 'utf8' }))?.[0];
}

/** The folder with PostgreSQL's server programs. Data only opens under the major version that wrote it. */
export function findPostgresBinaries(version?: string): string {
  const folder = candidateFolders()
    .filter((candidate) => ['postgres', 'initdb'].every((name) => existsSync(path.join(candidate, name))))
    .map((candidate) => path.dirname(realpathSync(path.join(candidate, 'postgres'))))
    .find((candidate) => version === undefined || majorVersion(candidate) === version);
  if (folder) return folder;
  throw new ConsoleError(
    'store-unavailable',
    version === undefined
      ? `PostgreSQL's server programs were not found. Install them with \`${installCommand}\`, name their folder in POSTGRES_BIN, or set \`store\` in the config.`
      : `The private store was written by PostgreSQL ${version}, which was not found. Install that version, or name its folder in POSTGRES_BIN.`,
  );
}
