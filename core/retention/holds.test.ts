import { expect, test } from 'vitest';
import { recordConfigChanges } from '@/core/audit/record-config-changes';
import { createContexts } from '@/test/support/context';
import { approveRetention, attachOrders, runOperation } from '@/test/support/operations';
import { createOrders, ordersMapping, sentDaysAgo } from '@/test/support/orders';
import { expireArchives } from './archives/expire-archives';
import { listArchives } from './archives/list-archives';
import { getHoldMatches } from './get-hold-matches';
import { liftHold } from './lift-hold';
import { listRetention } from './list-retention';
import { placeHold } from './place-hold';

const rows = { ...sentDaysAgo(9), aggregate_id: "'order-' || n" };
const hold = (context, name = 'orders') =>
  placeHold(context, { name, aggregate: 'order-2', reason: 'a dispute' });
const purge = (app, source) => runOperation(app, { source, kind: 'purge', select: { olderThan: '7d' } });
const idsIn = async ({ sql }) => (await sql`select id::int from outbox order by 1`.values()).flat();
const holdsOf = async (context, name) =>
  (await listRetention(context, {})).items.find(({ source }) => source === name).holds;
/** The same server and database, by another address. */
const respelt = (url) =>
  url.includes('localhost') ? url.replace('localhost', '127.0.0.1') : url.replace('127.0.0.1', 'localhost');

async function attachTwice(other, first = {}) {
  const orders = await createOrders(first);
  await orders.add(3, rows);
  await orders.sql`create view recent as select * from outbox`;
  await orders.sql`create table archive (like outbox including all)`;
  await orders.sql`insert into archive select * from outbox`;
  const twin = { url: orders.url, ...ordersMapping, ...other(orders) };
  return { ...(await createContexts({ orders: orders.source, twin })), orders };
}

test('a hold protects its table after a plain rename, is shown there, and can be lifted', async () => {
  const before = await attachOrders();
  await before.orders.add(3, rows);
  const { id } = await hold(before.operator);
  const app = await before.restart({ shop: before.orders.source });

  await purge(app, 'shop');

  expect(await idsIn(before.orders)).toEqual([2]);
  expect(await holdsOf(app.viewer, 'shop')).toMatchObject([{ id, source: 'shop', placedIn: 'orders' }]);
  await liftHold(app.approver, { name: 'shop', id, reason: 'settled' });
  expect((await purge(app, 'shop')).counts.applied).toBe(1);
});

test.each([
  ['another spelling and address', ({ url }) => ({ table: '"outbox"', url: respelt(url) }), {}],
  ['the table under its view', () => ({}), { table: 'recent', key: 'id', writable: false }],
])('a hold applies to a source that names %s', async (_, other, first) => {
  const app = await attachTwice(other, first);
  await hold(app.operator);
  await purge(app, 'twin');
  expect(await idsIn(app.orders)).toEqual([2]);
});

test('a hold leaves another table of its database alone', async () => {
  const app = await attachTwice(() => ({ table: 'archive' }));
  const { id } = await hold(app.operator);
  expect(await holdsOf(app.viewer, 'twin')).toEqual([]);
  expect((await purge(app, 'twin')).counts.applied).toBe(3);
  await expect(liftHold(app.approver, { name: 'twin', id, reason: 'no' })).rejects.toThrow('has no hold');
});

test('where the aggregate is another column, every row is kept, and the hold says why', async () => {
  const app = await attachTwice(() => ({ columns: { ...ordersMapping.columns, aggregate: 'message_id' } }));
  const { id } = await hold(app.operator);

  expect((await purge(app, 'twin')).preview.leftOut).toEqual([{ label: 'Under a hold', count: 3 }]);
  expect((await holdsOf(app.viewer, 'twin'))[0].note).toContain('`columns.aggregate`');
  const limited = { ...app.approver, actor: { ...app.approver.actor, sources: ['twin'] } };
  expect(JSON.stringify(await holdsOf(limited, 'twin'))).not.toContain('orders');
  await expect(liftHold(limited, { name: 'twin', id, reason: 'no' })).rejects.toThrow('another source');
});

test.each([
  ['its settings are known', '(select hashes from setting_hashes where source = holds.source)', 3],
  ['nothing is known of its table', 'null', 2],
])('a hold of the first release survives a rename when %s', async (_, settings, purgedElsewhere) => {
  const before = await attachOrders();
  const other = await createOrders();
  for (const orders of [before.orders, other]) await orders.add(3, rows);
  await recordConfigChanges(before.system);
  await hold(before.operator);
  await before.storeSql.unsafe(
    `update holds set place = null, columns = null, released_settings = ${settings}`,
  );
  await before.storeSql`update sources set place = null`;
  const app = await before.restart({ shop: before.orders.source, other: other.source });

  expect((await purge(app, 'other')).counts.applied).toBe(purgedElsewhere);
  await purge(app, 'shop');
  expect(await idsIn(before.orders)).toEqual([2]);
});

test('a hold counts the rows and archived rows that it matches, and its archive says that it is held', async () => {
  const app = await attachOrders({ retention: { keep: '7d', keepArchive: '1d' } });
  await app.orders.add(3, rows);
  await purge(app, 'orders');
  await app.orders.add(4, { aggregate_id: "'order-' || n % 2 * 2" });
  const matches = (filter) => getHoldMatches(app.viewer, { name: 'orders', ...filter });
  const exactly = (value) => ({ value, quality: 'exact' });

  const some = { rows: exactly(2), archivedRows: exactly(1), warning: null };
  expect(await matches({ aggregate: 'order-2' })).toMatchObject(some);
  expect((await matches({ aggregate: 'Order-2' })).warning).toContain('matches no row');
  expect(await matches({})).toMatchObject({
    archivedRows: exactly(3),
    warning: expect.stringContaining('every row'),
  });
  expect(await matches({ hold: (await hold(app.operator)).id })).toMatchObject(some);

  await approveRetention(app);
  app.advance(2 * 86_400_000);
  await expireArchives(app.system, app.system.sources.get('orders'), new AbortController().signal);
  expect((await listArchives(app.viewer, { name: 'orders' })).items).toMatchObject([{ rows: 3, held: true }]);
});

test('a masked aggregate is neither shown nor counted for someone who may not reveal it', async () => {
  const app = await attachTwice(() => ({}), { masking: { keys: ['aggregate_id'], reveal: 'approver' } });
  const { id, aggregate } = await hold(app.operator);

  expect(aggregate).not.toContain('order-2');
  expect(JSON.stringify(await listRetention(app.viewer, {}))).not.toContain('order-2');
  expect(await holdsOf(app.approver, 'orders')).toMatchObject([{ aggregate: 'order-2' }]);
  for (const asked of [{ aggregate: 'order-2' }, { aggregate: 'order-9' }, { hold: id }])
    expect(await getHoldMatches(app.operator, { name: 'orders', ...asked })).toMatchObject({
      rows: { value: null },
      archivedRows: { value: null },
      warning: null,
    });
  expect((await getHoldMatches(app.approver, { name: 'orders', hold: id })).rows.value).toBe(1);
});
