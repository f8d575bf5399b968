import { createOrders } from '@/test/support/orders';
import { expectAccessible } from './support/accessibility';
import { expect, phone, test } from './support/test';

test('a rule that is approved once heals an outage, and calls a person for the row that stays dead', async ({
  launch,
  open,
  relay,
}) => {
  const orders = await createOrders({
    autoReplay: [{ q: 'error:ECONNREFUSED OR type:OrderPoisoned', every: '1s', mostTimes: 1 }],
  });
  const refused = { status: "'dead'", last_error: "'connect ECONNREFUSED 10.0.0.7:5672'" };
  await orders.add(60, refused);
  await orders.add(1, { ...refused, event_type: "'OrderPoisoned'" });
  const [app, delivered] = await Promise.all([launch({ orders: orders.source }), relay(orders)]);
  const page = await open(app, 'approver', '/sources/orders', phone);

  const card = page.getByRole('region', { name: 'Automatic replay' });
  await expect(card).toContainText('Awaiting approval');
  await card.getByRole('button', { name: 'Approve…' }).click();
  await expectAccessible(page, 'auto-replay-approval');
  await page.getByRole('button', { name: 'Approve the rule' }).click();

  await expect(card).toContainText('1 row is dead after 1 automatic replay.');
  expect(await delivered()).toHaveLength(60);
  await expect(card.getByRole('link', { name: 'Replay 61 dead rows' })).toBeVisible();
  await expect
    .poll(async () => (await app.call('approver', 'GET', '/sources/orders')).verdict.level)
    .toBe('critical');
  await expectAccessible(page, 'auto-replay');

  await card.getByRole('button', { name: 'Withdraw…' }).click();
  await page.getByRole('button', { name: 'Withdraw the rule' }).click();
  await expect(card).toContainText('Awaiting approval');
});
