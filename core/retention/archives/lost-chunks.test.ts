import { expect, test } from 'vitest';
import { getReceipt } from '@/core/operations/receipt/get-receipt';
import { approvePolicy } from '@/core/retention/approve-policy';
import { listRetention } from '@/core/retention/list-retention';
import { placeHold } from '@/core/retention/place-hold';
import { runRetention } from '@/core/retention/run-retention';
import { startBucket } from '@/test/support/bucket';
import { createContexts } from '@/test/support/context';
import {
  approve,
  attachOrders,
  awaitOperation,
  dryRun,
  runOperation,
  skipsOf,
  textOf,
} from '@/test/support/operations';
import { createOrders, dead, sentDaysAgo } from '@/test/support/orders';
import { downloadArchive } from './download-archive';
import { findArchived } from './find-archived';
import { listArchives } from './list-archives';

const purge = { kind: 'purge', select: { olderThan: '7d' } };
const firstIds = Array.from({ length: 100 }, (_, index) => String(index + 1));

/** The first chunk has the rows 1 to 100. */
async function purged(settings) {
  const app = await attachOrders({}, settings);
  await app.orders.add(250, sentDaysAgo(9));
  const done = await runOperation(app, purge);
  return { app, done, restore: { kind: 'restore', select: { operation: done.id } } };
}

const flipBit = (app) =>
  app.storeSql`update archive_chunks set data = set_byte(data, 40, get_byte(data, 40) # 1) where batch_id = 1`;

async function findingsOf({ system }, name = 'orders') {
  const findings = await Promise.all(system.findingProviders.map((provide) => provide(system, [name])));
  return findings.flat().filter(({ code }) => code.startsWith('archive'));
}

test.each([
  ['a flipped bit', 'damaged', false, flipBit],
  ['a deleted chunk', 'missing', false, (app) => app.storeSql`delete from archive_chunks where batch_id = 1`],
  ['a deleted object', 'missing', true, (_, { objects }) => objects.delete([...objects.keys()][0])],
])('%s costs only the rows of its chunk, which are named', async (_, problem, usesBucket, harm) => {
  const bucket = usesBucket ? await startBucket() : undefined;
  const { app, done, restore } = await purged(bucket?.settings);
  await harm(app, bucket);
  const find = (text) => findArchived(app.viewer, { name: 'orders', find: text });

  const restored = await runOperation(app, restore);
  expect(restored.counts.applied).toBe(150);
  expect(restored.preview.leftOut).toEqual([{ label: expect.stringContaining(problem), count: 100 }]);
  expect(restored.preview.warnings).toMatchObject([
    { code: 'archive-damaged', count: 100, message: expect.stringContaining('1, 2, 3') },
  ]);
  expect(await findingsOf(app)).toMatchObject([
    { code: 'archive-damaged', message: expect.stringContaining('100 rows') },
  ]);

  const lines = (await textOf(await downloadArchive(app.operator, done))).trim().split('\n').map(JSON.parse);
  expect(lines[0]).toEqual({ lost: { operation: done.id, batch: 1, problem, rows: 100, ids: firstIds } });
  expect(lines.filter(({ row }) => row)).toHaveLength(150);

  expect((await listArchives(app.viewer, { name: 'orders' })).items).toMatchObject([{ rows: 250 }]);
  expect((await find('200')).items).toHaveLength(1);
  const { items, lost } = await find('70');
  expect([items, lost[0].ids[0]]).toEqual([[], '70']);
  expect(lost).toMatchObject([{ problem, rows: 100 }]);
});

test('a chunk that is damaged after the dry run has its rows skipped, and its finding clears once it is sound', async () => {
  const { app, restore } = await purged();
  const previewed = await dryRun(app, restore);
  await flipBit(app);

  const restored = await awaitOperation(app, await approve(app, previewed), ['completed', 'failed']);
  expect(restored.counts).toMatchObject({ applied: 150, skipped: 100 });
  expect(Object.keys(await skipsOf(app, restored))).toEqual([expect.stringContaining('damaged')]);
  expect(await findingsOf(app)).toHaveLength(1);

  await flipBit(app);
  app.run(runRetention);
  await expect.poll(() => findingsOf(app)).toEqual([]);
});

test.each([
  [503, ''],
  [404, '<Error><Code>NoSuchBucket</Code></Error>'],
])('a bucket that answers %i %s has lost nothing', async (...failure) => {
  const bucket = await startBucket();
  const { app, restore } = await purged(bucket.settings);
  bucket.failure = failure;
  expect((await dryRun(app, restore)).statusReason).toMatch(/archive cannot be read/);
  expect(await findingsOf(app)).toEqual([]);
});

test("a replay's damaged chunk does not keep the inbox from answering for the others, or make it lack rows", async () => {
  const app = await attachOrders({ inboxes: { billing: { table: 'inbox', messageId: 'message_id' } } });
  await app.orders.add(150, dead);
  const replay = await runOperation(app, {});
  await flipBit(app);
  await app.orders.sql`create table inbox as select message_id from outbox`;
  await app.orders.sql`update outbox set status = 'sent'`;

  await getReceipt(app.viewer, replay);

  const answers = app.storeSql`select inbox_answers ->> 'billing', count(*)::int from operation_rows group by 1`;
  expect(Object.fromEntries(await answers.values())).toEqual({ consumed: 50, null: 100 });
});

/** Two sources, each with an archive that is due to expire. */
async function dueArchives(settings) {
  const overrides = { retention: { keep: '7d', keepArchive: '30d', cron: null } };
  const [orders, other] = [await createOrders(overrides), await createOrders(overrides)];
  const app = await createContexts({ orders: orders.source, other: other.source }, settings);
  for (const [source, { add }] of Object.entries({ orders, other })) {
    await add(250, sentDaysAgo(9));
    await runOperation(app, { ...purge, source });
  }
  for (const { source, policy } of (await listRetention(app.approver, {})).items)
    await approvePolicy(app.approver, { name: source, hash: policy.hash });
  await expect
    .poll(async () => (await app.storeSql`select from operations where needs_runner`).length)
    .toBe(0);
  app.advance(31 * 86_400_000);
  const keptBatches = async () =>
    (await app.storeSql`select id::int from batches order by 1`.values()).flat();
  return { app, keptBatches };
}

test('a damaged chunk stays while its source has a hold, and all the others expire', async () => {
  const { app, keptBatches } = await dueArchives();
  await placeHold(app.operator, { name: 'orders', aggregate: 'order-3', reason: 'a dispute' });
  await flipBit(app);

  const stop = app.run(runRetention);
  await expect.poll(keptBatches).toEqual([1]);
  expect(await findingsOf(app)).toMatchObject([{ code: 'archive-damaged' }]);
  await stop();

  await app.storeSql`delete from holds`;
  app.run(runRetention);
  await expect.poll(keptBatches).toEqual([]);
  expect(await findingsOf(app)).toEqual([]);
});

test("one source's failure to expire is a finding, and does not stop another's", async () => {
  const { app, keptBatches } = await dueArchives();
  const ofOrders =
    await app.storeSql`select b.id::int from batches b join operations o on o.id = operation_id where source = 'orders' order by 1`.values();
  await app.storeSql`update archive_chunks set object_name = 'in-a-bucket' where batch_id = 1`;

  const stop = app.run(runRetention);
  await expect.poll(keptBatches).toEqual(ofOrders.flat());
  expect(await findingsOf(app)).toMatchObject([
    { code: 'archive-expiry-failing', message: expect.stringContaining('archive.s3') },
  ]);
  expect(await findingsOf(app, 'other')).toEqual([]);
  await stop();

  await app.storeSql`update archive_chunks set object_name = null`;
  app.run(runRetention);
  await expect.poll(() => findingsOf(app)).toEqual([]);
});
