import { once } from 'node:events';
import { createServer } from 'node:http';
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

test("an admin sends a test notice, and sees the receiver's answer", async ({ launch, open }) => {
  const pager = createServer((_, response) => response.writeHead(400).end('<b>Invalid routing key</b>'));
  await once(pager.listen(0, '127.0.0.1').unref(), 'listening');
  const pagerDuty = { routingKey: 'k'.repeat(20), url: `http://127.0.0.1:${pager.address().port}` };
  const app = await launch(
    { orders: (await createOrders()).source },
    { alerts: { receivers: { pager: { pagerDuty } } } },
  );
  const page = await open(app, 'admin', '/alerts');
  const receiver = page.getByRole('listitem').filter({ hasText: 'Its routingKey has 20 characters.' });
  await receiver.getByRole('button', { name: 'Send a test' }).click();
  await expect(receiver).toContainText('The test notice was not accepted.');
  await expect(receiver).toContainText('<b>Invalid routing key</b>');
  await expectAccessible(page, 'failing-receiver');
  pager.close();
});
