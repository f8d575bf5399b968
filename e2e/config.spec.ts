import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { createOrders } from '@/test/support/orders';
import { expectAccessible } from './support/accessibility';
import { expect, test } from './support/test';

test('an admin reloads the config, and every screen says when it was refused', async ({ launch, open }) => {
  const orders = await createOrders();
  const app = await launch({ orders: orders.source });
  const [, file] = app.args;
  const clean = readFileSync(file, 'utf8');
  const page = await open(app, 'admin', '/settings', { expectedErrors: /409.*config\/reload/ });
  const card = page.getByRole('region', { name: 'Config' });
  const banner = page.getByRole('status').filter({ hasText: 'The new config was refused' });

  appendFileSync(file, '    writeable: true\n');
  await card.getByRole('button', { name: 'Reload the config' }).click();
  await expect(card).toContainText(/yaml:\d+: sources.orders.writeable: is not a known setting/);
  await expectAccessible(page, 'config-refused');
  await page.goto(`${app.url}/audit`);
  await banner.getByRole('link', { name: 'See why in Settings' }).click();

  writeFileSync(file, clean.replace('  orders:', '  shop:\n    renamedFrom: orders'));
  await card.getByRole('button', { name: 'Reload the config' }).click();
  await expect(card).toContainText('Renamed orders to shop');
  await expect(banner).toHaveCount(0);
  await expectAccessible(page, 'config-reloaded');
});
