import { commandOfRelease, releases } from '@/scripts/setup/releases.js';

/** For `describe.each`. `command` is the option with which `startCommand` and `runCommand` run that release. */
export const builtReleases = releases.map((release) => ({
  ...release,
  name: release.commit.slice(0, 7),
  command: commandOfRelease(release.commit),
}));
