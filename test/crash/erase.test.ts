import { expect, test } from 'vitest';
import { sharedRig } from './support/shared-rig';
import { steps } from './support/steps';

const rig = sharedRig();

const swapsChunk = { on: 'store', after: /^update "archive_chunks" set "sha256"/, at: /^commit$/ };
const moments = {
  "a rewritten chunk's commit is on its way": { ...swapsChunk, holds: 'request' },
  'a rewritten chunk is committed': { ...swapsChunk, holds: 'answer' },
  "a batch's record is committed": steps['its record is committed'],
  'a batch is committed': steps['it is committed'],
  'it has erased texts, and not its filter': { on: 'store', at: /^delete from "reports"/, holds: 'request' },
};

const start = (kind, select) =>
  rig.call('operator', 'POST', '/operations', { source: 'by_move', kind, select });
const rowsOf = (condition) =>
  rig.source.unsafe(`select dead::text as row from by_move.dead where ${condition} order by id`);

async function run(kind, select) {
  const operation = await start(kind, select);
  await rig.submit([operation]);
  await rig.decide([operation], 'approve');
  await rig.reach([operation], 'completed');
  return operation;
}

test.each(Object.keys(moments))(
  'killed when %s, an erasure takes each row and copy once, and the other rows are restored exactly',
  async (moment) => {
    await rig.fill(6);
    await rig.source`update by_move.dead set event_type = 'Erasable' where id % 2 = 0`;
    const kept = await rowsOf("event_type <> 'Erasable'");
    const purge = await run('purge', { state: 'dead', ids: ['1', '2', '3', '4'] });
    const erasure = await start('erase', { q: 'type:Erasable' });
    await rig.submit([erasure]);
    const held = rig.trap(moments[moment]);
    await rig.decide([erasure], 'approve');
    await held.catches(1);

    await rig.kill();
    held.cut();
    await rig.start();

    await rig.reach([erasure], 'completed');
    expect(await rig.read(`/operations/${erasure.id}`)).toMatchObject({
      counts: { selected: 3, applied: 3, skipped: 0, unknown: 0 },
      select: { q: '[erased]' },
    });
    expect((await rig.read(`/operations/${erasure.id}/receipt`)).certificate).toMatchObject({
      erased: { rows: 1, copies: 2 },
      remaining: { rows: 0, copies: 0, unreadChunks: 0 },
    });
    await run('restore', { operation: purge.id });
    expect(await rowsOf('true')).toEqual(kept);
    expect((await rig.read('/audit/verification')).broken).toBeNull();
  },
);
