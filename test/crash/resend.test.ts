import { expect, test } from 'vitest';
import { sharedRig } from './support/shared-rig';

const rig = sharedRig();

const source = 'by_purge';
const start = (kind, select) => rig.call('operator', 'POST', '/operations', { source, kind, select });

test.each(['its record is committed', 'its commit is on its way', 'it is committed'])(
  'killed when %s, a resend across table and archive sends each message once, in order',
  async (step) => {
    rig.relay.takes = 'true';
    // The archives of the earlier tests have other messages under the same keys.
    await rig.store`delete from batches`;
    const { selected } = await rig.fill();
    const archived = selected.filter((id) => id % 3 !== 0);
    const purge = await start('purge', { ids: archived });
    await rig.submit([purge]);
    await rig.call('admin', 'POST', `/operations/${purge.id}/approve`, {});
    await rig.reach([purge], 'completed');
    const resend = await start('replay', { state: 'sent', archived: true, olderThan: '7d' });
    await rig.submit([resend]);
    const held = await rig.runTo([resend], step);

    await rig.kill();
    held.cut();
    await rig.start();

    await rig.reach([resend], 'completed');
    expect((await rig.read(`/operations/${resend.id}`)).counts).toEqual({
      selected: selected.length,
      applied: selected.length,
      skipped: 0,
      unknown: 0,
    });
    const changes = await rig.source`select verb, id, message_id, image ->> 'status' as status from changes
      where source = ${source} and by_console order by xmin::text::bigint, cmin::text::int`;
    const purged = new Map(
      changes.filter(({ verb }) => verb === 'DELETE').map((row) => [row.id, row.message_id]),
    );
    expect(changes.filter(({ verb }) => verb !== 'DELETE')).toMatchObject(
      selected.map((id) =>
        archived.includes(id)
          ? { verb: 'INSERT', id, message_id: purged.get(id), status: 'pending' }
          : { verb: 'UPDATE', id },
      ),
    );
  },
);
