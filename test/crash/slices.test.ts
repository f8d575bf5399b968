// Batches that are large enough to be sliced. The other tests' tables log their changes by a trigger, which keeps the
// console from its quicker statements, so these add tables with none.
import { expect, test } from 'vitest';
import { ordersMapping, ordersTable } from '@/test/support/orders';
import { checkAllApplied, checkBooks, readClaims } from './support/invariants';
import { sharedRig } from './support/shared-rig';
import { steps } from './support/steps';

const rows = 1300;
const purge = { kind: 'purge', select: { olderThan: '7d' } };
const requests = {
  plain_replay: { kind: 'replay' },
  plain_archived: purge,
  plain_unarchived: { ...purge, archive: false },
  full_speed_archived: purge,
  full_speed_unarchived: { ...purge, archive: false },
};
const plainSources = Object.keys(requests);
const isAtFullSpeed = (source) => source.startsWith('full_speed');

const rig = sharedRig(async () => ({
  // Batches of up to 300 rows, in slices of 100.
  rowsPerSecond: 1500,
  moreTables: plainSources
    .map((name) => `create schema ${name}; set search_path = ${name}; ${ordersTable} reset search_path`)
    .join(';'),
  moreSources: (url) =>
    Object.fromEntries(
      plainSources.map((name) => [
        name,
        {
          ...ordersMapping,
          url,
          table: `${name}.outbox`,
          // So that a row shows how often it was replayed.
          replay: { set: ["status = 'pending'", 'attempt_count = attempt_count + 1'] },
          pace: { maxDeadShare: 1, yield: !isAtFullSpeed(name) },
        },
      ]),
    ),
}));

const readRows = async (source) => [
  ...(await rig.source`
    select id::text, message_id::text, payload::text, published_at::text, attempt_count::text
    from ${rig.source(source)}.outbox order by outbox.id`),
];

/** Fills the source's table anew, and starts a dry run. `before` is what the table then holds. */
async function startDryRun(source) {
  // At full speed a slice has at least 800 rows.
  const count = isAtFullSpeed(source) ? 8000 : rows;
  await rig.source.unsafe(`
    delete from ${source}.outbox;
    insert into ${source}.outbox (id, payload, status, published_at)
    select n, ('{ "n":  ' || n || '.10 }')::json, '${requests[source].kind === 'purge' ? 'sent' : 'dead'}', now() - interval '9 days'
    from generate_series(1, ${count}) n`);
  const operation = await rig.call('operator', 'POST', '/operations', { source, ...requests[source] });
  return { ...operation, before: await readRows(source) };
}

/** Approves, and kills the console when each operation's batch is in its second slice, or has gone on from there to `step`. */
async function killInSlicedBatch(operations, step, startsSlice = /for no key update|delete from/) {
  let held = rig.trap({ on: 'source', after: startsSlice, at: startsSlice, holds: 'answer' });
  await rig.decide(operations, 'approve');
  await held.catches(operations.length);
  if (step) {
    const inSecondSlice = held;
    held = rig.trap(step);
    inSecondSlice.release();
    await held.catches(operations.length);
  }
  await rig.kill();
  held.cut();
  const unconfirmed = await rig.store`select from batches where status = 'unconfirmed'`;
  expect(unconfirmed, 'recorded batches').toHaveLength(step ? operations.length : 0);
}

async function checkCounted(operation) {
  await rig.reach([operation], 'completed');
  const claims = await readClaims(rig, operation);
  const selected = operation.before.map(({ id }) => id);
  checkBooks({ selected }, claims);
  expect(claims.applied.toSorted(), operation.source).toEqual(selected.toSorted());
  return claims;
}

async function checkPurged(archived, unarchived) {
  const { images } = await checkCounted(archived);
  expect(images.map(({ row }) => row).sort((a, b) => a.id - b.id)).toMatchObject(archived.before);
  await checkCounted(unarchived);
  for (const { source } of [archived, unarchived]) expect(await readRows(source), source).toEqual([]);
}

const moments = [
  ['it is in its second slice', undefined],
  ['its record is committed', steps['its record is committed']],
  ['it is committed', steps['it is committed']],
];

test.each(moments)('kill -9 in a sliced batch, when %s', async (_, step) => {
  const logged = await rig.prepare({ rows });
  const plain = await Promise.all(['plain_replay', 'plain_archived', 'plain_unarchived'].map(startDryRun));
  const [replay, archived, unarchived] = plain;
  await rig.submit(plain);

  await killInSlicedBatch([...logged, ...plain], step);
  await rig.source`update plain_replay.outbox set status = 'dead' where status = 'pending'`;
  await rig.start();

  await checkAllApplied(rig, logged);
  await checkCounted(replay);
  expect(await readRows(replay.source)).toEqual(replay.before.map((row) => ({ ...row, attempt_count: '1' })));
  await checkPurged(archived, unarchived);
});

test.each(moments)('kill -9 in a purge whose slices are sent together, when %s', async (_, step) => {
  const purges = await Promise.all(plainSources.filter(isAtFullSpeed).map(startDryRun));
  await rig.submit(purges, { rowsPerSecond: 100_000 });

  await killInSlicedBatch(purges, step);
  await rig.start();

  await checkPurged(...purges);
});

test('kill -9 in a sliced batch of a restore, when it is committed', async () => {
  const archived = await startDryRun('plain_archived');
  await rig.submit([archived]);
  await rig.decide([archived], 'approve');
  await rig.reach([archived], 'completed');
  const request = { source: archived.source, kind: 'restore', select: { operation: archived.id } };
  const restore = await rig.call('operator', 'POST', '/operations', request);
  await rig.submit([restore]);

  await killInSlicedBatch([restore], steps['it is committed'], /^insert into/);
  await rig.start();

  await checkCounted({ ...restore, before: archived.before });
  expect(await readRows(archived.source)).toEqual(archived.before);
});
