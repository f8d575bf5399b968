import { createOrders, dead } from '@/test/support/orders';
import { expectAccessible } from './support/accessibility';
import { expect, test } from './support/test';

test('a list that the console is too busy for asks again by itself, and then says so', async ({
  launch,
  open,
}) => {
  const orders = await createOrders();
  await orders.add(3, dead);
  const app = await launch({ orders: orders.source });
  const page = await open(app, 'operator', '/sources/orders/messages?state=pending', {
    expectedErrors: /status of 429/,
  });
  const message = 'The console is busy with other requests. Try again in a moment.';
  let refusals = 4;
  await page.route(/\/api\/v1\/sources\/orders\/messages\?.*state=dead/, (route) =>
    refusals-- > 0
      ? route.fulfill({ status: 429, json: { error: { code: 'too-many-requests', message } } })
      : route.continue(),
  );

  await page.getByRole('button', { name: /^Dead/ }).click();
  await expect(page.getByText(message)).toBeVisible({ timeout: 30_000 });
  await expectAccessible(page, 'busy');

  refusals = 1;
  await page.getByRole('button', { name: 'Try again' }).click();
  await expect(page.getByRole('table', { name: 'Messages' }).locator('tbody tr')).toHaveCount(3);
});
