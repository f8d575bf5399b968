import { describe, onTestFinished, test } from 'vitest';
import { checkAllApplied, checkStep } from '@/test/crash/support/invariants';
import { startRig } from '@/test/crash/support/rig';
import { steps } from '@/test/crash/support/steps';
import { builtReleases } from './support/releases';

describe.each(builtReleases)(
  'the release $name is killed in a batch of each way to change rows',
  ({ command }) => {
    test.each(['its commit is on its way', 'it is committed'])(
      "when %s, and today's build finishes",
      async (step) => {
        const rig = await startRig({ command });
        onTestFinished(rig.close);
        const operations = await rig.prepare();
        const held = await rig.runTo(operations, step);

        await rig.kill();
        held.cut();
        await checkStep(rig, operations, steps[step]);
        await rig.start();

        await checkAllApplied(rig, operations);
      },
    );
  },
);
