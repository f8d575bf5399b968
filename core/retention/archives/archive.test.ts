import { expect, test } from 'vitest';
import { verifyAudit } from '@/core/audit/verify-audit';
import { getOperation } from '@/core/operations/get-operation';
import { getReceipt } from '@/core/operations/receipt/get-receipt';
import { liftHold } from '@/core/retention/lift-hold';
import { placeHold } from '@/core/retention/place-hold';
import {
  approve,
  approveRetention,
  attachOrders,
  awaitOperation,
  dryRun,
  runOperation,
  textOf,
} from '@/test/support/operations';
import { sentDaysAgo } from '@/test/support/orders';
import { freePort } from '@/test/support/server';
import { downloadArchive } from './download-archive';
import { expireArchives } from './expire-archives';
import { findArchived } from './find-archived';
import { listArchives } from './list-archives';

const purge = { kind: 'purge', select: { olderThan: '7d' } };

async function purged(overrides) {
  const app = await attachOrders(overrides);
  await app.orders.add(400, {
    ...sentDaysAgo(9),
    aggregate_id: "'order-' || n / 2",
    payload: `'{"total": 1.10,  "password": "hunter2"}'`,
  });
  return { app, done: await runOperation(app, purge) };
}

test('an archived message is found by id or aggregate, and leaves masked', async () => {
  const { app, done } = await purged();
  const find = async (text) => (await findArchived(app.viewer, { name: 'orders', find: text })).items;

  expect((await find('order-150')).map(({ id }) => id)).toEqual(['301', '300']);
  expect(await find('order-')).toEqual([]);
  const [message] = await find('7');
  expect(message).toMatchObject({
    operation: done.id,
    aggregate: 'order-3',
    row: { payload: expect.stringContaining('{"total": 1.10,  "password": ') },
  });
  expect((await find(message.row.message_id))[0].id).toBe('7');

  const download = await textOf(await downloadArchive(app.operator, done));
  expect(download.trim().split('\n').map(JSON.parse)).toHaveLength(400);
  expect(download + JSON.stringify(message)).not.toContain('hunter2');
  expect((await listArchives(app.viewer, { name: 'orders' })).items).toMatchObject([
    { rows: 400, expiresAt: null },
  ]);
});

test('a damaged chunk is never restored', async () => {
  const { app, done } = await purged();
  await app.storeSql`update archive_chunks set data = set_byte(data, 40, get_byte(data, 40) # 1)`;
  expect(await dryRun(app, { kind: 'restore', select: { operation: done.id } })).toMatchObject({
    status: 'failed',
    statusReason: expect.stringContaining('does not match its checksum'),
  });
});

test('large rows go in chunks of their own', async () => {
  const app = await attachOrders();
  await app.orders.add(6, {
    ...sentDaysAgo(9),
    last_error: "(select string_agg(md5(random()::text), '') from generate_series(1, 40000))",
  });
  await runOperation(app, purge);
  expect(await app.storeSql`select from archive_chunks`).toHaveLength(6);
});

test('while the archive cannot be written, nothing is deleted', async () => {
  const s3 = {
    url: `http://127.0.0.1:${await freePort()}/archive`,
    accessKeyId: 'key',
    secretAccessKey: 'secret',
  };
  const app = await attachOrders({}, { archive: { s3 } });
  await app.orders.add(3, sentDaysAgo(9));

  const waiting = await awaitOperation(
    app,
    await approve(app, await dryRun(app, purge)),
    ({ statusReason }) => /archive cannot be written/.test(statusReason),
  );

  expect(waiting.status).toBe('running');
  expect(await app.orders.statuses()).toEqual({ sent: 3 });
});

test('archives expire by the approved policy, except those under a hold, and the audit chain still verifies', async () => {
  const { app, done } = await purged({ retention: { keep: '7d', keepArchive: '30d' } });
  const archivedRows = async () => {
    await expireArchives(app.system, app.system.sources.get('orders'), new AbortController().signal);
    return (await listArchives(app.viewer, { name: 'orders' })).items[0]?.rows ?? 0;
  };
  await expect
    .poll(async () => (await app.storeSql`select from operations where needs_runner`).length)
    .toBe(0);
  const hold = await placeHold(app.operator, { name: 'orders', aggregate: 'order-3', reason: 'a dispute' });
  app.advance(31 * 86_400_000);
  expect(await archivedRows()).toBe(400);

  await approveRetention(app);
  expect(await archivedRows()).toBe(100);
  expect((await findArchived(app.viewer, { name: 'orders', find: 'order-3' })).items).toHaveLength(2);

  await liftHold(app.approver, { name: 'orders', id: hold.id, reason: 'settled' });
  expect(await archivedRows()).toBe(0);
  expect((await getOperation(app.viewer, done)).undo.unavailable).toBe('Its before-images have expired.');
  expect((await getReceipt(app.viewer, done)).outcomes).toMatchObject([{ outcome: 'done', count: 400 }]);
  expect((await verifyAudit(app.admin, {})).broken).toBeNull();
});
