import { expect, test } from 'vitest';
import { exportMessages } from '@/core/triage/export-messages';
import { createOrders, dead } from '@/test/support/orders';
import { attach, bytesOf } from '@/test/support/triage';
import { exportAudit } from './export-audit';
import { listAudit } from './list-audit';

async function withDeadRows(count) {
  const orders = await createOrders();
  await orders.add(count, dead);
  const { viewer } = await attach(orders.source);
  const start = (q = undefined) => exportMessages(viewer, { name: 'orders', state: 'dead', q });
  const entries = async (action = 'message') => (await listAudit(viewer, { action })).items.reverse();
  return { orders, viewer, start, entries };
}

test('an export is recorded with its masked filter, and as finished only once it has been read', async () => {
  const { start, entries } = await withDeadRows(3);
  const download = await start('attempts:>0 OR payload.card:7 OR password =hunter2');
  expect(await entries()).toHaveLength(1);
  await bytesOf(download);

  const [started, ended] = await entries();
  const filter = 'attempts:>0 OR payload.card:7 OR password =[masked]';
  expect(started).toMatchObject({ action: 'message.exported', detail: { outcome: 'started', filter } });
  expect(ended).toMatchObject({
    action: 'message.exportFinished',
    source: 'orders',
    detail: { outcome: 'finished', filter, export: started.detail.export },
  });
});

test('an export that breaks off is recorded as failed', async () => {
  const { orders, start, entries } = await withDeadRows(2000);
  const download = await start();
  await orders.sql`alter table outbox rename to gone`;
  await expect(bytesOf(download)).rejects.toThrow();
  expect((await entries()).at(-1)).toMatchObject({
    action: 'message.exportFailed',
    detail: { outcome: 'failed', code: 'source-failed' },
  });
});

test('an export whose reader goes away is recorded as cancelled', async () => {
  const { start, entries } = await withDeadRows(2000);
  const reader = (await start()).chunks[Symbol.asyncIterator]();
  await reader.next();
  await reader.return();
  expect((await entries()).at(-1)).toMatchObject({
    action: 'message.exportFailed',
    detail: { outcome: 'cancelled' },
  });
});

test('an export that finds no free place is not recorded', async () => {
  const { viewer, start, entries } = await withDeadRows(3);
  const running = [await exportAudit(viewer, {}), await exportAudit(viewer, { format: 'csv' })];
  await expect(start()).rejects.toMatchObject({ code: 'too-many-requests' });
  for (const download of running) await bytesOf(download);
  expect(await entries()).toEqual([]);
  expect(await entries('audit.exportFinished')).toHaveLength(2);
});
