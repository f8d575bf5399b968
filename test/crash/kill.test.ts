import { test } from 'vitest';
import { checkAllApplied, checkStep } from './support/invariants';
import { steps } from './support/steps';
import { sharedRig } from './support/shared-rig';

const rig = sharedRig();

test.each(Object.keys(steps))('kill -9 in a batch, when %s', async (step) => {
  const operations = await rig.prepare();
  const held = await rig.runTo(operations, step);

  await rig.kill();
  held.cut();
  await checkStep(rig, operations, steps[step]);
  await rig.start();

  await checkAllApplied(rig, operations);
});
