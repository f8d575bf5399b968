import { createOrders, sentDaysAgo } from '@/test/support/orders';
import { expectAccessible } from './support/accessibility';
import { expect, test } from './support/test';

test('an operator goes from the finding to a resend of a message that was never consumed', async ({
  launch,
  open,
}) => {
  const orders = await createOrders({
    inboxes: { billing: { table: 'inbox', messageId: 'message_id', consumedAt: 'at', keep: '7d' } },
    checks: {
      'no-aggregate': {
        sql: 'select id, event_type, aggregate_id from outbox where id < 3',
        description: 'Each event names its order.',
      },
    },
  });
  await orders.add(9, sentDaysAgo(1));
  await orders.sql`create table inbox as select message_id, published_at + '80ms' as at from outbox where id > 3`;
  const page = await open(await launch({ orders: orders.source }), 'operator', '/sources/orders');

  await page.getByRole('link', { name: 'Open reconciliation' }).first().click();
  await expect(page.getByRole('button', { name: 'Resend 3 rows' })).toBeVisible();
  await expect(page.getByRole('region', { name: 'Check: no-aggregate' })).toContainText('Violations: 2');
  await page.getByLabel('Select 2').check();
  await expectAccessible(page, 'reconciliation');
  await page.getByRole('button', { name: 'Resend 1 row' }).click();

  await expect(page.getByRole('heading', { level: 1 })).toContainText('Resend 1');
});
