import { afterAll, expect, test } from 'vitest';
import { dumpDatabase } from '@/test/support/dump';
import { startPostgresServer } from '@/test/support/server';
import { startStandby } from '@/test/support/standby';
import { checkAllApplied, checkInvariants } from './support/invariants';
import { sharedRig } from './support/shared-rig';
import { steps } from './support/steps';

let primary;
afterAll(() => primary?.remove());
const rig = sharedRig(async () => ({ sourceServer: (primary = await startPostgresServer()) }));

const readAll = (operations) => Promise.all(operations.map(({ id }) => rig.read(`/operations/${id}`)));

test('a failover to a standby that lacks the last batches stops the run, corrects it, and offers the lost rows again', async () => {
  rig.relay.takes = 'true';
  const standby = await startStandby(primary);
  const operations = await rig.prepare();
  const held = await rig.runTo(operations, 'its commit is on its way');
  await standby.fallBehind();
  const confirmed = rig.trap(steps['it is confirmed']);
  held.release();
  await confirmed.catches(operations.length);

  await standby.takeOver();
  confirmed.release();

  await rig.reach(operations, 'paused');
  for (const operation of await readAll(operations)) {
    expect(operation, operation.source).toMatchObject({
      stop: 'sourceEvent',
      statusReason: expect.stringMatching(/failed over.*lost the change of \d+ rows/),
      counts: { applied: 8, skipped: operation.rolledBack, unknown: 0 },
    });
  }
  await rig.decide(operations, 'resume');
  const [{ rolledBack }] = await checkInvariants(rig, operations);

  const [{ id, source }] = operations;
  const select = { receipt: { operation: id, rows: 'rolledBack' } };
  const again = [await rig.call('operator', 'POST', '/operations', { source, kind: 'replay', select })];
  await rig.reach(again, 'previewed');
  expect((await readAll(again))[0].counts.selected).toBe(rolledBack.length);
  expect((await readAll(operations)).map(({ result }) => result)).not.toContain('succeeded');
});

test('a failover that loses nothing, with a batch in doubt and its rows taken by the relay, leaves no row unknown', async () => {
  rig.relay.takes = 'true';
  const standby = await startStandby(primary);
  const operations = await rig.prepare();
  const held = await rig.runTo(operations, 'it is committed');
  await expect
    .poll(() => rig.source`select from by_set.outbox where status = 'pending' and id < 1000`)
    .toHaveLength(0);
  await standby.fallBehind();

  await standby.takeOver();
  held.cut();

  await rig.reach(operations, 'paused');
  await rig.decide(operations, 'resume');
  await checkAllApplied(rig, operations);
});

test.each([
  [
    'failover',
    async () => {
      const standby = await startStandby(primary);
      await standby.fallBehind();
      return standby.takeOver;
    },
  ],
  ['restored', () => dumpDatabase(rig.urls.source)],
])('runs that have completed are corrected after the event %s', async (type, prepareLoss) => {
  const operations = await rig.prepare();
  const paused = await rig.runTo(operations, 'it is confirmed');
  await rig.decide(operations, 'pause');
  paused.release();
  await rig.reach(operations, 'paused');
  const before = await readAll(operations);
  const lose = await prepareLoss();
  await rig.decide(operations, 'resume');
  await rig.reach(operations, 'completed');

  await lose();

  await expect
    .poll(() => readAll(operations))
    .toMatchObject(
      before.map(({ counts: { applied, selected } }) => ({
        sourceEvent: { type },
        unacknowledged: true,
        rolledBack: selected - applied,
        counts: { applied, skipped: selected - applied, unknown: 0 },
      })),
    );
  await checkInvariants(rig, operations);
});

test('a store that is restored from an earlier dump pauses its runs, and calls the rows that it has forgotten unknown', async () => {
  const operations = await rig.prepare();
  const held = await rig.runTo(operations, 'its rows are locked');
  const restore = await dumpDatabase(rig.urls.store);
  held.release();
  await checkAllApplied(rig, operations);
  const changes = async () => (await rig.source`select from changes where by_console`).length;
  const changed = await changes();

  await restore();

  await rig.reach(operations, 'paused');
  expect(await readAll(operations)).toMatchObject(
    operations.map(() => ({ stop: 'storeRestored', counts: { applied: 8, skipped: 0, unknown: 16 } })),
  );
  await rig.decide(operations, 'resume');
  await rig.reach(operations, 'completed');
  expect(await changes()).toBe(changed);
});
