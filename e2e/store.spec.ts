import { createDatabase, createStore } from '@/test/support/database';
import { createOrders } from '@/test/support/orders';
import { expectAccessible } from './support/accessibility';
import { expect, test } from './support/test';

test('while the store is read-only, the console is ready and every screen says that writes fail', async ({
  launch,
  open,
}) => {
  const [orders, store, { sql: server }] = [
    await createOrders(),
    await createStore(),
    await createDatabase(),
  ];
  const app = await launch({ orders: orders.source }, { store: store.url });
  const page = await open(app, 'operator', '/');
  await expect(page.getByText('Nothing is waiting.')).toBeVisible();

  await server.unsafe(`alter database ${store.name} set default_transaction_read_only = on`);
  await server`select pg_terminate_backend(pid) from pg_stat_activity where datname = ${store.name}`;
  const banner = page.getByRole('alert').filter({ hasText: 'store is read-only' });
  await expect(banner).toBeVisible();
  await expect(page.getByText('New readings cannot be stored')).toBeVisible();
  await expectAccessible(page, 'store-read-only');
  const ready = await fetch(`${app.url}/readyz`);
  expect([ready.status, await ready.json()]).toMatchObject([
    200,
    { store: { writable: false, problem: { cause: 'readOnly' } } },
  ]);

  await banner.getByRole('link', { name: 'Open the runbook' }).click();
  await expect(page.getByRole('heading', { name: 'store-unavailable' })).toBeInViewport();
  await expect(banner).toHaveCount(1);

  await server.unsafe(`alter database ${store.name} reset default_transaction_read_only`);
  await expect(banner).toHaveCount(0, { timeout: 30_000 });
});
