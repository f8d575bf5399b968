import { expect, test } from 'vitest';
import { checkAllApplied } from './support/invariants';
import { sharedRig } from './support/shared-rig';

const rig = sharedRig();

/** The hang is held until the process has exited by itself. */
async function stopDuring(hang) {
  const [replica] = rig.live();
  expect(await replica.stop('SIGTERM')).toEqual([0, null]);
  expect(replica.output()).toContain('Stopping with work unfinished');
  hang.cut();
}

test('SIGTERM does not wait for a source that hangs at COMMIT', { timeout: 150_000 }, async () => {
  const operations = await rig.prepare();
  await stopDuring(await rig.runTo(operations, 'it is committed'));

  await rig.start();
  await checkAllApplied(rig, operations);
});

test('SIGTERM does not wait for a store that hangs', { timeout: 150_000 }, async () => {
  const operations = await rig.prepare();
  const confirming = await rig.runTo(operations, 'its confirmation has begun');
  const hang = rig.trap({ on: 'store', at: /./, holds: 'request' });
  await hang.catches(1);
  await stopDuring(hang);
  confirming.cut();

  await rig.start();
  await checkAllApplied(rig, operations);
});
