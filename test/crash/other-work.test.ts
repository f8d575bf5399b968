import { expect, test } from 'vitest';
import { checkAllApplied } from './support/invariants';
import { homeOf, names, outboxes } from './support/outboxes';
import { sharedRig } from './support/shared-rig';

const rig = sharedRig();

test('a dry run that is killed with its rows frozen starts again, and selects each row once', async () => {
  const { selected, addMore } = await rig.fill();
  const held = rig.trap({
    on: 'store',
    after: /insert into "operation_rows"/,
    at: /^commit$/,
    holds: 'answer',
  });
  const operations = await rig.startDryRuns();
  // A purge by age freezes no rows.
  await held.catches(operations.length - 1);

  await rig.kill();
  held.cut();
  expect((await rig.store`select from operation_rows`).length).toBeGreaterThan(0);
  expect(await rig.source`select from changes where by_console`).toHaveLength(0);
  await rig.start();
  await rig.submit(operations);
  await addMore();
  await rig.decide(operations, 'approve');

  await checkAllApplied(
    rig,
    operations.map((operation) => ({ ...operation, selected })),
  );
});

test('SIGTERM finishes the current batch, starts no other, and hands its work over', async () => {
  const [runner] = rig.live();
  const operations = await rig.prepare();
  const held = await rig.runTo(operations, 'it is committed');

  const exited = runner.stop('SIGTERM');
  await expect
    .poll(() =>
      fetch(runner.url).then(
        () => 'listening',
        () => 'closed',
      ),
    )
    .toBe('closed');
  held.release();

  expect(await exited).toEqual([0, null]);
  for (const { id } of operations) {
    const batches = await rig.store`select status from batches where operation_id = ${id}`;
    expect(batches.map(({ status }) => status)).toEqual(['applied', 'applied']);
    expect(await rig.store`select from leases where name = ${`operation ${id}`}`).toHaveLength(0);
  }
  await rig.start();
  await checkAllApplied(rig, operations);
});

const rowsOf = async (name) => {
  const rows = await rig.source.unsafe(`select r::text from ${homeOf(name)} r where id < 1000 order by id`);
  return rows.map(({ r }) => r);
};

/** Runs the five operations to their end while the relay takes nothing, and prepares the undoing of each. */
async function prepareUndo() {
  rig.relay.takes = 'aggregate_id is null';
  const done = await rig.prepare();
  const before = await Promise.all(names.map(rowsOf));
  await rig.decide(done, 'approve');
  await checkAllApplied(rig, done);

  const undos = [];
  for (const { id, source, selected } of done) {
    const kind = outboxes[source].purges ? 'restore' : 'recall';
    const undo = await rig.call('operator', 'POST', '/operations', {
      source,
      kind,
      select: { operation: id },
    });
    const inserted = await rig.source`
      select id from changes where source = ${source} and by_console and verb = 'INSERT'`;
    undos.push({ ...undo, selected: outboxes[source].inserts ? inserted.map((row) => row.id) : selected });
  }
  await rig.submit(undos);
  await rig.source`delete from changes`;
  return { undos, before };
}

test('a recall and a restore that are killed after a commit put every row back once, exactly', async () => {
  const { undos, before } = await prepareUndo();
  const held = await rig.runTo(undos, 'it is committed');

  await rig.kill();
  held.cut();
  await rig.start();

  await checkAllApplied(rig, undos);
  expect(await Promise.all(names.map(rowsOf))).toEqual(before);
});

test('killed before a commit, a recall and a restore run the batch again', async () => {
  const { undos, before } = await prepareUndo();
  const held = await rig.runTo(undos, 'its commit is on its way');

  await rig.kill();
  held.cut();
  await rig.start();

  await checkAllApplied(rig, undos);
  expect(await Promise.all(names.map(rowsOf))).toEqual(before);
});
