import { expect, test } from 'vitest';
import { checkAllApplied } from './support/invariants';
import { sharedRig } from './support/shared-rig';

const rig = sharedRig();

const patch = [{ op: 'add', path: '/marks', value: [1] }];

test.each(['its record is committed', 'its commit is on its way', 'it is committed'])(
  'killed when %s, edits change each row once, and a correction sends each message once',
  async (step) => {
    rig.relay.takes = 'true';
    const { selected } = await rig.fill();
    const start = (source, kind) =>
      rig.call('operator', 'POST', '/operations', {
        source,
        kind,
        select: { olderThan: '7d' },
        change: { patch },
      });
    const edits = await Promise.all(['by_set', 'by_move', 'by_copy'].map((source) => start(source, 'edit')));
    const correction = await start('by_purge', 'correct');
    await rig.submit([...edits, correction]);
    const held = await rig.runTo([...edits, correction], step);

    await rig.kill();
    held.cut();
    await rig.start();

    await checkAllApplied(
      rig,
      edits.map((edit) => ({ ...edit, selected })),
    );
    await rig.reach([correction], 'completed');
    for (const { source } of [...edits, correction]) {
      const rows = await rig.source.unsafe(
        `select payload::text from ${source}.outbox where payload::text like '%marks%'`,
      );
      expect(rows.map(({ payload }) => payload).sort(), source).toEqual(
        selected.map((id) => `{ "n":  ${id}.10, "marks":  [1] }`).sort(),
      );
    }
    expect((await rig.read(`/operations/${correction.id}`)).counts).toMatchObject({
      applied: selected.length,
      unknown: 0,
    });
  },
);
