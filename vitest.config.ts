import path from 'node:path';
import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

/** Those that start real processes take longest. These others mostly wait. */
const slowFiles = /^test\/|\/(long-.*|yielding|request-notices|members|pool|never-healthy)\.test\.ts$/;

/** A slow file would leave a core idle if it came last. */
class SlowestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const rank = ({ moduleId }: TestSpecification): number =>
      slowFiles.test(path.relative(import.meta.dirname, moduleId)) ? 0 : 1;
    return (await super.sort(files)).sort((a, b) => rank(a) - rank(b));
  }
}

// Apart from the main project only to keep `npm test` short.
const extended = [
  'core/**/long-*.test.ts',
  'core/{alerts,health/groups,triage/groups}/groups.test.ts',
  'core/health/groups/other-reads.test.ts',
  'core/access/source-roles.test.ts',
  'core/alerts/{receivers,request-notices}.test.ts',
  'core/attach/members.test.ts',
  'core/attach/proposals.test.ts',
  'core/health/sampler/members.test.ts',
  'core/operations/content/edit.test.ts',
  'core/operations/erasure/erase.test.ts',
  'core/operations/group/*.test.ts',
  'core/operations/runner/{watch-incarnations,yielding}.test.ts',
  'core/operations/partitions/*.test.ts',
  'core/post-mortem/*.test.ts',
  'core/operations/strategies/resend/*.test.ts',
  'driver/password-file.test.ts',
  'outbox/postgres/pool/pool.test.ts',
  'server/sign-in/provider.test.ts',
  'test/access/user-command.test.ts',
  'test/connections/*.test.ts',
  'test/demo.test.ts',
  'test/presets/conformance.test.ts',
  'test/presets/following.test.ts',
  'test/reload.test.ts',
  'test/replicas.test.ts',
];

// These start and kill the built console again and again, which would add four minutes to `npm test`.
const crashMatrix = [
  'content',
  'erase',
  'group',
  'kill',
  'lost-history',
  'other-work',
  'owner',
  'partitions',
  'replicas',
  'resend',
  'servers',
  'slices',
  'stopping',
].map((name) => `test/crash/${name}.test.ts`);

export default defineConfig({
  resolve: { alias: { '@': import.meta.dirname } },
  test: {
    globalSetup: './test/support/global-setup.ts',
    reporters: ['default', './test/support/failure-list.ts'],
    testTimeout: 60_000,
    hookTimeout: 60_000,
    // Much of the suite waits on PostgreSQL or on a relay, so more files than cores can run at once.
    maxWorkers: 3,
    // A worker keeps its modules for its next file, since loading them takes longer than many files' tests.
    isolate: false,
    unstubEnvs: true,
    sequence: { sequencer: SlowestFirst },
    expect: { poll: { timeout: 30_000, interval: 100 } },
    projects: [
      {
        extends: true,
        test: {
          name: 'main',
          exclude: [
            'node_modules',
            '.next',
            'e2e',
            'test/broker',
            'test/libraries',
            'test/services',
            'test/package',
            'test/deploy',
            'test/upgrade',
            'test/crash/soak',
            ...extended,
            ...crashMatrix,
          ],
        },
      },
      {
        extends: true,
        test: {
          name: 'package',
          include: ['test/package/*.test.ts'],
          testTimeout: 180_000,
          hookTimeout: 600_000,
        },
      },
      {
        extends: true,
        test: {
          name: 'image',
          include: ['test/deploy/image.test.ts'],
          testTimeout: 180_000,
          hookTimeout: 900_000,
        },
      },
      {
        extends: true,
        test: {
          name: 'cluster',
          include: ['test/deploy/cluster.test.ts'],
          testTimeout: 180_000,
          hookTimeout: 180_000,
        },
      },
      { extends: true, test: { name: 'crash', include: crashMatrix } },
      { extends: true, test: { name: 'extended', include: extended } },
      { extends: true, test: { name: 'upgrade', include: ['test/upgrade/*.test.ts'], testTimeout: 180_000 } },
      { extends: true, test: { name: 'libraries', include: ['test/libraries/*.test.ts'] } },
      { extends: true, test: { name: 'services', include: ['test/services/*.test.ts'] } },
      { extends: true, test: { name: 'broker', include: ['test/broker/*.test.ts'] } },
      { extends: true, test: { name: 'soak', include: ['test/crash/soak/*.test.ts'] } },
    ],
  },
});
