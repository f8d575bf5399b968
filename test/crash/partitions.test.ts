import { afterAll, expect, test } from 'vitest';
import { purgeByAge, tablesIn, yearly, yearlySchema } from '@/test/support/partitions';
import { startPostgresServer } from '@/test/support/server';
import { startStandby } from '@/test/support/standby';
import { sharedRig } from './support/shared-rig';

let primary;
afterAll(() => primary?.remove());
const rig = sharedRig(async () => ({
  sourceServer: (primary = await startPostgresServer()),
  moreSources: (url) => ({ yearly: { url, ...yearly } }),
}));

const rows = 20;
const commit = /^commit$/;
const source = (holds, at, after) => ({ on: 'source', holds, at, after });

async function prepare(withDefault) {
  // Earlier purges would take the new partitions for their own, come back, so they are put beyond the day that is watched.
  await rig.store`update operations set finished_at = finished_at - interval '2 days'`;
  await rig.source.unsafe(`drop table if exists y2020, y2021, later; ${yearlySchema({ rows, withDefault })}`);
  const purge = await rig.call('operator', 'POST', '/operations', { source: 'yearly', ...purgeByAge });
  await rig.submit([purge]);
  return purge;
}

/** A request that was on its way arrives only once the next console runs. */
async function killAt(step, act) {
  const held = rig.trap(step);
  await act();
  await held.catches(1);
  held.disarm();
  await rig.kill();
  await rig.start();
  held.release();
}

async function totalsOf({ id }) {
  const response = await rig.api('admin')('GET', `/operations/${id}/receipt`);
  const [{ archived }] = await rig.store`
    select coalesce(sum(row_count), 0)::int as archived from batches join archive_chunks on batch_id = id
    where operation_id = ${id}`;
  return { archived, outcomes: response.body.outcomes.map(({ outcome, count }) => `${outcome} ${count}`) };
}

test.each([
  ['a concurrent detach is on its way', false, source('request', /concurrently$/)],
  ['it is detached concurrently', false, source('answer', /concurrently$/)],
  ['the commit of a plain detach is on its way', true, source('request', commit, /detach partition/)],
  ['it is detached plainly', true, source('answer', commit, /detach partition/)],
  [
    'some rows are copied',
    false,
    { on: 'store', holds: 'answer', at: commit, after: /^insert into "batches"/ },
  ],
  ['its drop is recorded', false, source('request', /^drop table/)],
  ['the commit of its drop is on its way', false, source('request', commit, /^drop table/)],
  ['it is dropped', true, source('answer', commit, /^drop table/)],
])('killed when %s, each partition is archived once and dropped', async (_, withDefault, step) => {
  const purge = await prepare(withDefault);
  await killAt(step, () => rig.decide([purge], 'approve'));

  await rig.reach([purge], 'completed');
  expect(await tablesIn(rig.source)).toEqual(['later']);
  expect(await totalsOf(purge)).toEqual({ archived: 2 * rows, outcomes: [`done ${2 * rows}`] });
  expect((await rig.read(`/operations/${purge.id}`)).partitions).toMatchObject([
    { status: 'dropped', rows },
    { status: 'dropped', rows },
  ]);
});

test('a purge that is cancelled while a dead console’s detach is on its way still ends with the partition attached', async () => {
  const purge = await prepare(false);
  const held = rig.trap(source('request', /concurrently$/));
  await rig.decide([purge], 'approve');
  await held.catches(1);
  await rig.kill();
  await rig.start();
  await rig.decide([purge], 'cancel');
  await expect
    .poll(async () => (await rig.read(`/operations/${purge.id}`)).partitions[0].status)
    .toMatch(/detaching|planned/);
  held.release();

  await rig.reach([purge], 'cancelled');
  await expect.poll(() => rig.source`select from pg_locks where locktype = 'advisory'`).toHaveLength(0);
  expect(await tablesIn(rig.source)).toEqual(['later', 'y2020', 'y2021']);
});

test.each([
  ['its bounds are checked', source('answer', commit, /add constraint/)],
  ['it is attached', source('answer', commit, /attach partition/)],
])('cancelled, and killed when %s, the partition is back as it was, with no copy', async (_, step) => {
  const purge = await prepare(false);
  const detached = rig.trap(source('answer', /concurrently$/));
  await rig.decide([purge], 'approve');
  await detached.catches(1);
  await killAt(step, async () => (await rig.decide([purge], 'cancel'), detached.release()));

  await rig.reach([purge], 'cancelled');
  expect(await tablesIn(rig.source)).toEqual(['later', 'y2020', 'y2021']);
  expect(await rig.source`select from events`).toHaveLength(2 * rows + 1);
  expect((await totalsOf(purge)).archived).toBe(0);
});

test('after a failover that kept a detach and lost the drop, the partition is attached again and its rows count as rolled back', async () => {
  const standby = await startStandby(primary);
  const purge = await prepare(false);
  const dropping = rig.trap(source('request', /^lock table/));
  await rig.decide([purge], 'approve');
  await dropping.catches(1);
  await standby.fallBehind();
  dropping.release();
  await rig.reach([purge], 'completed');

  await standby.takeOver();

  await expect.poll(() => tablesIn(rig.source), { timeout: 90_000 }).toEqual(['later', 'y2020', 'y2021']);
  await rig.reach([purge], 'completed');
  expect(await rig.read(`/operations/${purge.id}`)).toMatchObject({
    counts: { applied: 0, unknown: 0 },
    rolledBack: 2 * rows,
    freedBytes: 0,
    unacknowledged: true,
  });
  expect(await rig.source`select from events`).toHaveLength(2 * rows + 1);
});
