import { test } from 'vitest';
import { checkAllApplied, checkStep } from './support/invariants';
import { sharedRig } from './support/shared-rig';
import { steps } from './support/steps';

const rig = sharedRig();

test.each(Object.keys(steps))('kill -9 in a batch, when %s', async (step) => {
  // Like a real relay, it leaves no row as the batch left it.
  rig.relay.takes = 'true';
  const operations = await rig.prepare();
  const held = await rig.runTo(operations, step);

  await rig.kill();
  held.cut();
  await checkStep(rig, operations, steps[step]);
  await rig.start();

  await checkAllApplied(rig, operations);
});
