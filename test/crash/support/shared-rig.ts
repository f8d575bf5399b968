import { afterAll, afterEach, beforeAll, vi } from 'vitest';
import { startRig } from './rig';

/** One rig for the tests of a file, since starting a console takes longer than most of them. */
export function sharedRig(options = async () => ({})) {
  vi.setConfig({ testTimeout: 300_000, hookTimeout: 300_000 });
  const rig = {};
  beforeAll(async () => void Object.assign(rig, await startRig(await options())));
  afterEach(({ task }) => rig.recover({ task }));
  afterAll(() => rig.close?.());
  return rig;
}
