// Runs the named set-up steps, and skips those that are done. Plain JavaScript: it runs before any package is installed.
import { makeBaseImage } from './setup/base-image.js';
import { build } from './setup/build.js';
import { installCondaProgram, isCondaProgram } from './setup/conda-programs.js';
import { installPackages } from './setup/packages.js';
import { installPhpLibraries } from './setup/php-libraries.js';
import { prepare } from './setup/prepare.js';
import { installProgram } from './setup/programs.js';
import { buildReleases } from './setup/releases.js';

try {
  for (const step of process.argv.slice(2)) {
    if (step === 'packages') installPackages();
    else if (step === 'node-libraries') installPackages('test/libraries/applications');
    else if (step === 'php-libraries') installPhpLibraries();
    else if (step === 'build') await build();
    else if (step === 'prepare') await prepare();
    else if (step === 'releases') buildReleases();
    else if (step === 'base-image') makeBaseImage();
    else if (isCondaProgram(step)) installCondaProgram(step);
    else installProgram(step);
  }
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exit(1);
}
