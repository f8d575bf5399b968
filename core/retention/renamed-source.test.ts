import { expect, test } from 'vitest';
import { listAudit } from '@/core/audit/list-audit';
import { approveRetention, attachOrders, dryRun, runOperation } from '@/test/support/operations';
import { sentDaysAgo } from '@/test/support/orders';
import { listArchives } from './archives/list-archives';
import { liftHold } from './lift-hold';
import { listRetention } from './list-retention';
import { placeHold } from './place-hold';

/** The source `orders`, with an approved policy, a hold, an archive and an open dry run. */
async function attachWithHistory() {
  const app = await attachOrders({ retention: { keep: '7d' } });
  await app.orders.add(3, { ...sentDaysAgo(9), aggregate_id: "'order-' || n" });
  await approveRetention(app);
  await placeHold(app.operator, { name: 'orders', aggregate: 'order-2', reason: 'a dispute' });
  await runOperation(app, { kind: 'purge', select: { olderThan: '7d' } });
  await dryRun(app, { select: { state: 'sent' } });
  return { ...app, renamed: { shop: { ...app.orders.source, renamedFrom: 'orders' } } };
}

test('renamedFrom carries everything over, once, and a replica with the old name shares the history', async () => {
  const before = await attachWithHistory();
  const { storeSql: sql } = before;
  await sql`update users set sources = '{orders,billing}' where role = 'viewer'`;
  const condition = { source: 'orders', title: 'orders: stuck', path: '/sources/orders/messages' };
  await sql`insert into alerts (key, condition, since) values ('alert orders stuck a', ${JSON.stringify(condition)}::text::jsonb, now())`;

  await Promise.all([before.restart(before.renamed), before.restart(before.renamed)]);
  const old = await before.replica();
  const app = await before.restart(before.renamed);

  expect(old.sources.get('orders').id).toBe(app.system.sources.get('shop').id);
  const retention = await listRetention(app.viewer, {});
  expect(retention.departed).toBeUndefined();
  expect(retention.items).toMatchObject([
    {
      source: 'shop',
      policy: { status: 'active' },
      holds: [{ aggregate: 'order-2' }],
      runs: [{ source: 'shop' }],
    },
  ]);
  expect((await listArchives(app.viewer, { name: 'shop' })).items).toMatchObject([{ rows: 2 }]);
  expect((await listAudit(app.viewer, { action: 'config.sourceRenamed' })).items).toMatchObject([
    { source: 'shop', detail: { from: 'orders' } },
  ]);
  expect(await sql`select sources from users where role = 'viewer'`).toEqual([
    { sources: ['shop', 'billing'] },
  ]);
  expect(await sql`select key, condition from alerts`).toEqual([
    {
      key: 'alert shop stuck a',
      condition: { source: 'shop', title: 'shop: stuck', path: '/sources/shop/messages' },
    },
  ]);

  const reused = await before.replica({ shop: before.orders.source, orders: before.orders.source });
  expect(reused.sources.get('orders').id).not.toBe(reused.sources.get('shop').id);
});

test('the work of a source that has left the config is shown, and renamedFrom can still claim it', async () => {
  const before = await attachWithHistory();
  const plain = await before.restart({ shop: before.orders.source });

  expect((await listRetention(plain.viewer, {})).departed).toMatchObject([
    {
      source: 'orders',
      holds: [{ reason: 'a dispute' }],
      hasApprovedPolicy: true,
      archivedRows: 2,
      openOperations: 1,
    },
  ]);
  const limited = { ...plain.viewer, actor: { ...plain.viewer.actor, sources: ['shop'] } };
  expect((await listRetention(limited, {})).departed).toBeUndefined();

  const app = await before.restart(before.renamed);
  expect(await listRetention(app.viewer, {})).toEqual({
    items: [expect.objectContaining({ source: 'shop' })],
  });

  const emptied = await before.restart({});
  const [{ source, id }] = (await listRetention(emptied.viewer, {})).departed[0].holds;
  await liftHold(emptied.approver, { name: source, id, reason: 'settled' });
  expect((await listRetention(emptied.viewer, {})).departed[0].holds).toEqual([]);
});

test('renamedFrom refuses a name that is in use or claimed twice, and joins no two histories', async () => {
  const app = await attachWithHistory();
  const { source } = app.orders;
  const { shop } = app.renamed;
  await expect(app.replica({ orders: source, shop })).rejects.toThrow('orders is still a source');
  await expect(app.replica({ shop, store: shop })).rejects.toThrow('shop is renamed from orders too');

  const plain = await app.restart({ shop: source });
  await placeHold(plain.operator, { name: 'shop', reason: 'its own' });
  await expect(app.replica({ shop })).rejects.toThrow('two histories');
});
