import { describe, expect, onTestFinished, test } from 'vitest';
import { checkAllApplied } from '@/test/crash/support/invariants';
import { startRig } from '@/test/crash/support/rig';
import { builtReleases } from './support/releases';

describe.each(builtReleases)(
  'two replicas of the release $name are running replays and a purge',
  ({ command }) => {
    test("today's build refuses to start beside them, and finishes their work once they have stopped", async () => {
      const rig = await startRig({ command });
      onTestFinished(rig.close);
      await rig.start({ command });
      const operations = await rig.prepare({ rows: 60 });
      const held = await rig.runTo(operations, 'it is committed');
      const migrations = async () => (await rig.store`select from drizzle.__drizzle_migrations`).length;
      const released = await migrations();

      await expect(rig.start()).rejects.toThrow('an older release of outbox-console is still running on it');
      expect(await migrations()).toBe(released);

      const replicas = rig.live();
      const exits = Promise.all(replicas.map((replica) => replica.stop()));
      // The batches go on only once both have seen the signal, so that they are the last of the release's.
      for (const { url } of replicas)
        await expect.poll(() => fetch(`${url}/healthz`).catch(() => 'closed')).toBe('closed');
      held.release();
      expect(await exits).toEqual([
        [0, null],
        [0, null],
      ]);
      const open = await rig.store`select from operations where status = 'running' and applied > 0`;
      expect(open.length, 'operations that are under way').toBe(operations.length);

      await Promise.all([rig.start(), rig.start()]);
      await checkAllApplied(rig, operations);
      await expect(rig.start({ command })).rejects.toThrow(
        'a newer release of outbox-console has migrated it',
      );
    });
  },
);
