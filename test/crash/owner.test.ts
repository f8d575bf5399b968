import { expect, onTestFinished, test } from 'vitest';
import { checkInvariants } from './support/invariants';
import { addRows, homeOf, inEach, names, outboxes } from './support/outboxes';
import { sharedRig } from './support/shared-rig';

const rig = sharedRig();

/**
 * Interrupts the second batch of each operation at this step. The owner runs `statement` on that batch's rows before
 * the console may settle it. Returns each source's results, and `batch`, the size of that batch.
 */
async function interrupt(step, statement) {
  const operations = await rig.prepare();
  const held = await rig.runTo(operations, step);
  const settling = rig.trap({ on: 'source', at: /pg_try_advisory_xact_lock/, holds: 'request' });
  held.cut();
  const sizes = {};
  for (const { id, source, selected } of operations) {
    const [first, second] =
      await rig.store`select row_count from batches where operation_id = ${id} order by id`;
    const ids = selected.slice(first.row_count, first.row_count + second.row_count);
    await rig.source.unsafe(statement(source, ids));
    sizes[source] = ids.length;
  }
  settling.release();
  const results = await checkInvariants(rig, operations);
  return results.map((result) => ({ ...result, batch: sizes[result.source] }));
}

const edit = (table, ids) => `update ${table} set headers = '{"seen": true}' where id in (${ids})`;
const remove = (table, ids) => `delete from ${table} where id in (${ids})`;

test('the owner changes all but one row of a batch that did not commit, and that row is still taken', async () => {
  const results = await interrupt('its commit is on its way', (name, ids) =>
    edit(homeOf(name), ids.slice(1)),
  );

  for (const { source, skipped, unknown, batch } of results) {
    // A purge by age is bound to its cut-off, so it takes an edited row too.
    expect({ skipped, unknown }, source).toEqual({
      skipped: outboxes[source].purges ? 0 : batch - 1,
      unknown: 0,
    });
  }
});

test('the owner changes every row of a batch that did not commit, and those rows are skipped', async () => {
  const results = await interrupt('its commit is on its way', (name, ids) => edit(homeOf(name), ids));

  for (const { source, selected, unknown, changed, batch } of results)
    expect([unknown, changed.length], source).toEqual([
      0,
      outboxes[source].purges ? selected : selected - batch,
    ]);
});

test('the owner deletes every row of a batch that did not commit, which does not count as applied', async () => {
  const results = await interrupt('its commit is on its way', (name, ids) => remove(homeOf(name), ids));

  for (const { source, skipped, unknown, batch } of results)
    expect([skipped, unknown], source).toEqual([batch, 0]);
});

test('the owner deletes all that a committed batch left behind, which still counts as applied', async () => {
  const results = await interrupt(
    'it is committed',
    (name, ids) => `${remove(homeOf(name), ids)}; delete from ${name}.outbox where status = 'pending'`,
  );

  for (const { source, selected, applied, changed } of results)
    expect([applied, changed.length], source).toEqual([selected, selected]);
});

test('the owner gives the keys of a committed batch to new rows, and the old rows keep their copies', async () => {
  const results = await interrupt(
    'it is committed',
    (name, ids) =>
      `${remove(homeOf(name), ids)}; ${addRows(name, ids[0], ids.at(-1))} on conflict do nothing`,
  );

  for (const { source, selected, changed } of results) expect(changed, source).toHaveLength(selected);
});

test.each(['its commit is on its way', 'it is committed'])(
  'a trigger vetoes some rows of a batch that is interrupted when %s',
  async (step) => {
    const operations = await rig.prepare();
    await rig.source.unsafe(`
      create function veto() returns trigger language plpgsql as 'begin return null; end';
      ${inEach(
        (name) => `create trigger veto before update or delete on ${homeOf(name)} for each row
          when (old.id % 7 = 0 and old.id < 1000) execute function veto()`,
      )}`);
    onTestFinished(() => rig.source`drop function veto cascade`);

    (await rig.runTo(operations, step)).cut();

    const vetoed = operations[0].selected.filter((id) => id % 7 === 0).length;
    const results = await checkInvariants(rig, operations);
    expect(results).toMatchObject(names.map((source) => ({ source, skipped: vetoed, unknown: 0 })));
  },
);

test.each([
  ['its commit is on its way', 'batch.withdrawn'],
  ['it is committed', 'batch.applied'],
])('an operation that is cancelled when %s still settles that batch', async (step, settledAs) => {
  const operations = await rig.prepare();
  const held = await rig.runTo(operations, step);

  await rig.decide(operations, 'cancel');
  held.cut();

  for (const { source, applied, changed, entries } of await checkInvariants(rig, operations, 'cancelled')) {
    expect(applied, source).toBe(changed.length);
    expect(
      entries
        .map(({ action }) => action)
        .filter((action) => action !== 'operation.followed')
        .slice(-2),
    ).toEqual(['operation.cancelled', settledAs]);
  }
});
