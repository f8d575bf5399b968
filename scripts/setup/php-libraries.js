import { spawnSync } from 'node:child_process';
import { findProgram, installSystemPackages } from './programs.js';

const packages = [
  ...['php-cli', 'php-pgsql', 'php-laravel-framework', 'php-doctrine-dbal'],
  ...['php-symfony-messenger', 'php-symfony-doctrine-messenger', 'php-symfony-event-dispatcher'],
];

/** Symfony Messenger and Laravel, which the applications in test/libraries load from where Debian puts them. */
export function installPhpLibraries() {
  if (!findProgram(['apt-get']))
    throw new Error(`The PHP libraries need Debian's packages: ${packages.join(', ')}.`);
  const { stdout } = spawnSync('dpkg-query', ['-W', '-f=${db:Status-Status}\n', ...packages], {
    encoding: 'utf8',
  });
  if (stdout.split('\n').filter((status) => status === 'installed').length === packages.length) return;
  installSystemPackages('A PHP library', 'apt-get', ['--no-install-recommends', ...packages]);
}
