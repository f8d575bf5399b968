import { expect, onTestFinished, test } from 'vitest';
import { cancelOperation } from '@/core/operations/decisions/cancel-operation';
import { paceOperation } from '@/core/operations/decisions/pace-operation';
import { pauseOperation } from '@/core/operations/decisions/pause-operation';
import { resumeOperation } from '@/core/operations/decisions/resume-operation';
import { downloadReceipt } from '@/core/operations/receipt/download-receipt';
import { listArchives } from '@/core/retention/archives/list-archives';
import { placeHold } from '@/core/retention/place-hold';
import { createContexts } from '@/test/support/context';
import { createDatabase, uniqueName } from '@/test/support/database';
import { approve, awaitOperation, dryRun, runOperation, skipsOf, textOf } from '@/test/support/operations';
import { purgeByAge, tablesIn, yearly, yearlySchema } from '@/test/support/partitions';
import { detachedPartitionFindings } from './partition-findings';

async function attach(shape, more = '', overrides = {}) {
  const { url, sql } = await createDatabase(yearlySchema(shape) + more);
  return { ...(await createContexts({ orders: { url, ...yearly, ...overrides } })), url, sql };
}
const statuses = ({ partitions }) => partitions.map(({ status }) => status).join(' ');
const allRows = (sql) => sql`select events::text from events order by id`.values();
const archivedRows = async ({ viewer }) =>
  (await listArchives(viewer, { name: 'orders' })).items.reduce((sum, { rows }) => sum + rows, 0);
const hold = ({ operator }, filter) =>
  placeHold(operator, {
    name: 'orders',
    reason: 'a dispute',
    aggregate: null,
    type: null,
    from: null,
    to: null,
    ...filter,
  });

/** A purge that has detached the first partition, and copied some of its rows. */
async function startSlowly(app, rowsPerSecond = 20) {
  const running = await approve(app, await dryRun(app, purgeByAge), { rowsPerSecond });
  await expect.poll(() => app.storeSql`select from batches where status = 'staged'`).not.toHaveLength(0);
  return running;
}

/** An open transaction, and the function that commits it. */
async function begin(sql, statement) {
  const session = await sql.reserve();
  onTestFinished(() => session.release());
  await session.unsafe(`begin; ${statement}`);
  return () => session`commit`;
}

test.each([false, true])(
  'partitions with nothing to keep are archived and dropped, and restore exactly (with a default one: %s)',
  async (withDefault) => {
    const app = await attach({ rows: 250, withDefault });
    const before = await allRows(app.sql);
    const [{ bytes }] =
      await app.sql`select (pg_total_relation_size('y2020') + pg_total_relation_size('y2021'))::int as bytes`;

    const previewed = await dryRun(app, purgeByAge);
    expect(previewed.partitions).toMatchObject([
      { name: 'public.y2020', status: 'planned', rows: 250 },
      { name: 'public.y2021', status: 'planned', rows: 250 },
    ]);
    expect(previewed.preview.change).toContain('DROP TABLE public.y2021;\nDELETE FROM');
    expect(previewed.preview.warnings).toMatchObject([{ code: 'drops-partitions', count: 2 }]);
    const done = await awaitOperation(app, await approve(app, previewed), 'completed');

    expect(done).toMatchObject({
      result: 'succeeded',
      counts: { applied: 500, skipped: 0 },
      sourceEvent: null,
    });
    expect(done.freedBytes).toBeGreaterThanOrEqual(bytes);
    expect(await tablesIn(app.sql)).toEqual(['later']);
    const audited =
      await app.storeSql`select action from audit_entries where action like 'partition.%' order by sequence`;
    expect(audited.map(({ action }) => action.slice(10))).toEqual([
      'detaching',
      'dropped',
      'detaching',
      'dropped',
    ]);
    const receipt = (format) => downloadReceipt(app.viewer, { id: done.id, format }).then(textOf);
    expect(await receipt('markdown')).toMatch(/Disk freed:\*\* \d+ kB[\s\S]*public.y2020 \| Dropped \| 250 /);
    expect((await receipt('csv')).trim().split('\n')).toHaveLength(501);

    const restore = { kind: 'restore', select: { operation: done.id } };
    const lacking = async (request) =>
      (await dryRun(app, request)).preview.warnings.filter(({ code }) => code === 'missing-partitions');
    const resend = { kind: 'replay', select: { state: 'sent', archived: true, q: 'type:Placed' } };
    const creations = withDefault ? [] : [{ sql: done.partitions.map(({ sql }) => sql).join('\n') }];
    expect(await lacking(restore)).toMatchObject(creations);
    expect(await lacking(resend)).toMatchObject(creations);
    for (const { sql } of creations) await app.sql.unsafe(sql);
    expect(await lacking(restore)).toEqual([]);
    await runOperation(app, restore);
    expect(await allRows(app.sql)).toEqual(before);
  },
);

test('without the setting no partition is dropped, and an empty one goes with it', async () => {
  const empty =
    "create table y2019 partition of events for values from (minvalue) to ('2020-01-01'); delete from y2021";
  const off = await attach({}, empty, { purge: undefined });
  expect(await runOperation(off, purgeByAge)).toMatchObject({
    partitions: [],
    freedBytes: 0,
    counts: { applied: 3 },
  });
  expect(await tablesIn(off.sql)).toEqual(['later', 'y2019', 'y2020', 'y2021']);

  const on = await attach({}, empty);
  expect(statuses(await runOperation(on, { ...purgeByAge, archive: false }))).toBe('dropped dropped dropped');
});

test.each([
  [
    'update y2020 set done = false where id = 20200001',
    /rows to keep: not a sent row of this source \(1\)/,
    5,
  ],
  [
    `create function noted() returns trigger language plpgsql as 'begin return old; end';
     create trigger noted after delete on events for each row execute function noted()`,
    /would not fire the trigger noted/,
    6,
  ],
  ['create table notes (id int, at timestamptz, foreign key (id, at) references events)', /foreign key/, 6],
  ['create view old_events as select * from y2020', /other objects depend on it/, 6],
])(
  'after "%s" the partition is purged row by row, and the receipt says why',
  async (change, reason, applied) => {
    const app = await attach({}, change);
    const done = await runOperation(app, purgeByAge);
    expect(done.partitions[0]).toMatchObject({ status: 'kept', reason: expect.stringMatching(reason) });
    expect(done.counts).toMatchObject({ applied, skipped: 0 });
    expect(await archivedRows(app)).toBe(applied);
    expect(await tablesIn(app.sql)).toContain('y2020');
  },
);

test('a role that does not own the table purges row by row', async () => {
  const role = uniqueName('purger');
  const { url, sql } = await createDatabase(
    `${yearlySchema()} create role ${role} login password 'p'; grant all on all tables in schema public to ${role}`,
  );
  const asRole = Object.assign(new URL(url), { username: role, password: 'p' }).href;
  const done = await runOperation(await createContexts({ orders: { url: asRole, ...yearly } }), purgeByAge);
  expect(done.partitions[0].reason).toMatch(/does not own it/);
  expect(done.counts.applied).toBe(6);
  expect(await tablesIn(sql)).toEqual(['later', 'y2020', 'y2021']);
});

test('a hold that is placed after the dry run keeps its partition, and rows added since are not dropped', async () => {
  const app = await attach({}, "update events set type = 'Disputed' where id = 20200002");
  const previewed = await dryRun(app, purgeByAge);
  await hold(app, { type: 'Disputed' });
  await app.sql`insert into events (id, at) values (100000000, '2021-06-01')`;

  const done = await awaitOperation(app, await approve(app, previewed), 'completed');
  expect(done.partitions.map(({ reason }) => reason)).toEqual([
    'It has rows to keep: under a hold (1).',
    expect.stringMatching(/^It has rows to keep: .* \(1\)/),
  ]);
  expect((await app.sql`select id from events order by 1`.values()).flat()).toEqual([
    20200002, 99999999, 100000000,
  ]);
});

test('a row that changes between the check and the detach puts its partition back, and no writer waits', async () => {
  const app = await attach();
  const previewed = await dryRun(app, purgeByAge);
  const commit = await begin(app.sql, 'update events set done = false where id = 20200001');
  const running = await approve(app, previewed);
  await expect.poll(() => tablesIn(app.sql)).toContainEqual(expect.stringMatching(/^y2020 pending/));
  await app.sql.unsafe(
    'set lock_timeout = 1; insert into events (id, at) values (1, now()); reset lock_timeout',
  );
  await commit();

  const done = await awaitOperation(app, running, 'completed');
  expect(statuses(done)).toBe('kept dropped');
  expect(await tablesIn(app.sql)).toEqual(['later', 'y2020']);
  expect((await app.sql`select id from events order by 1`.values()).flat()).toEqual([1, 20200001, 99999999]);
});

test('a plain detach gives way to a long reader, and tries again', async () => {
  const app = await attach({ withDefault: true });
  const previewed = await dryRun(app, purgeByAge);
  const commit = await begin(app.sql, 'select from events');
  const running = await approve(app, previewed);
  await awaitOperation(app, running, ({ statusReason }) => /Waiting to try again.*lock/.test(statusReason));
  await app.sql`insert into events (id, at) values (1, now())`;
  await commit();
  expect(statuses(await awaitOperation(app, running, 'completed'))).toBe('dropped dropped');
});

test.each([
  ['a hold', (app) => hold(app, { to: '2021-01-01T00:00:00Z' }), /under a hold \(20\)/, 20],
  ['a write', ({ sql }) => sql`update y2020 set type = 'Late' where id = 20200001`, /wrote to it/, 40],
])(
  '%s while the rows are being copied stops the drop, and leaves no second copy',
  async (_, act, reason, applied) => {
    const app = await attach({ rows: 20 });
    const running = await startSlowly(app);
    expect(await archivedRows(app)).toBe(0);
    await act(app);

    const done = await awaitOperation(app, running, 'completed');
    expect(done.partitions[0]).toMatchObject({ status: 'kept', reason: expect.stringMatching(reason) });
    expect([done.counts.applied, await archivedRows(app)]).toEqual([applied, applied]);
    expect(await tablesIn(app.sql)).toEqual(['later', 'y2020']);
  },
);

test('a pause attaches the partition again, and a resume starts it afresh', async () => {
  const app = await attach({ rows: 20 });
  const before = await allRows(app.sql);
  const { id } = await startSlowly(app);
  await pauseOperation(app.operator, { id });
  await awaitOperation(app, { id }, (operation) => statuses(operation) === 'planned planned');
  expect(await allRows(app.sql)).toEqual(before);
  expect(await app.storeSql`select from batches`).toHaveLength(0);

  await resumeOperation(app.operator, { id });
  expect((await awaitOperation(app, { id }, 'completed')).counts.applied).toBe(40);
  expect(await archivedRows(app)).toBe(40);
});

test('a partition that cannot be attached again is a finding until it can', async () => {
  const app = await attach({ rows: 40, withDefault: true });
  const findings = () => detachedPartitionFindings(app.system, ['orders']);
  const { id } = await startSlowly(app);
  await app.sql`insert into events (id, at, done) values (1, '2020-07-01', false)`;
  await cancelOperation(app.operator, { id });

  await expect.poll(findings).toMatchObject([
    {
      code: 'partition-detached',
      sql: expect.stringMatching(/^alter table public.events attach partition public.y2020 FOR/),
    },
  ]);
  await app.sql`delete from events where id = 1`;
  await expect.poll(findings).toEqual([]);
  expect(await tablesIn(app.sql)).toEqual(['later', 'y2020', 'y2021']);
});

test('if someone else drops a detached partition, what was copied is kept and its rows are unknown', async () => {
  const app = await attach({ rows: 20 });
  const running = await startSlowly(app);
  await app.sql`drop table y2020`;
  const done = await awaitOperation(app, running, 'completed');
  expect(done.partitions[0].reason).toBe('Someone else dropped or renamed it.');
  expect(done).toMatchObject({ result: 'partial', counts: { applied: 20 } });
  expect(done.counts.unknown).toBeGreaterThan(0);
  expect(await archivedRows(app)).toBe(20 + done.counts.unknown);
});

test('an erasure waits while a partition is detached, and does not succeed if its drop leaves a copy', async () => {
  const app = await attach({ rows: 30 }, "update events set type = 'Ann' where id in (20200030, 99999999)", {
    allow: ['erase'],
  });
  const running = await startSlowly(app, 1);
  const erasure = await approve(app, await dryRun(app, { kind: 'erase', select: { q: 'type:Ann' } }));
  await awaitOperation(app, erasure, ({ statusReason }) => /Waiting for a purge/.test(statusReason));
  await paceOperation(app.approver, { id: running.id, rowsPerSecond: null });
  await awaitOperation(app, running, 'completed');

  expect(await awaitOperation(app, erasure, 'completed')).toMatchObject({
    result: 'partial',
    unacknowledged: true,
  });
});

test('a restore with no partition for its rows skips them, and says why', async () => {
  const app = await attach({ rows: 1 });
  const { id } = await runOperation(app, purgeByAge);
  const restore = await runOperation(app, { kind: 'restore', select: { operation: id } });
  expect(restore).toMatchObject({ result: 'empty', counts: { skipped: 2 } });
  expect(Object.keys(await skipsOf(app, restore))).toEqual([expect.stringContaining('no partition')]);
});
