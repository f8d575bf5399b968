import { createOrders, dead } from '@/test/support/orders';
import { expectAccessible } from './support/accessibility';
import { expect, test } from './support/test';

test('an operator sees an alert, silences it, and ends the silence', async ({ launch, open }) => {
  const orders = await createOrders();
  await orders.add(3, dead);
  const app = await launch(
    { orders: orders.source },
    { alerts: { rules: { dead: { dead: 0, for: '0s' } } } },
  );
  const page = await open(app, 'operator', '/alerts');
  const alert = page.getByRole('listitem').filter({ hasText: 'Dead rows have reached 3.' });
  await expect(alert).toContainText('Firing');

  await alert.getByRole('button', { name: 'Silence…' }).click();
  await page.getByLabel('Reason').fill('Known, and being replayed');
  await page.getByRole('button', { name: 'Start the silence' }).click();
  await expect(alert).toContainText('Silenced');
  await expectAccessible(page, 'alerts');

  await page.getByRole('button', { name: 'End now' }).click();
  await expect(alert).toContainText('Firing');
});
