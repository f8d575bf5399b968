import { createStore } from '@/test/support/database';
import { createOrders, sentDaysAgo } from '@/test/support/orders';
import { expectAccessible } from './support/accessibility';
import { approveElsewhere } from './support/approval';
import { expect, test } from './support/test';

test('a restore asks about changed columns, and names the rows of a missing chunk', async ({
  launch,
  open,
}) => {
  const orders = await createOrders();
  await orders.sql`alter table outbox add note text default 'kept', add amount numeric default 1.005`;
  await orders.add(130, sentDaysAgo(40));
  const store = await createStore();
  const app = await launch({ orders: orders.source }, { store: store.url });
  const page = await open(app, 'operator', '/retention/orders');
  await page.getByRole('button', { name: 'Purge by hand…' }).click();
  await page.getByLabel('Older than').fill('30 days');
  await page.getByRole('button', { name: 'Start the dry run' }).click();
  await page.getByLabel('Reason').fill('The disk is filling');
  await page.getByLabel('Type orders to confirm').fill('orders');
  await page.keyboard.press('Enter');
  await approveElsewhere(app, page);
  await orders.sql.unsafe(
    'alter table outbox rename note to remark; alter table outbox alter amount type numeric(10,2)',
  );
  await store.sql`delete from archive_chunks where batch_id = 1`;

  await page.getByRole('button', { name: 'Restore these rows' }).click();
  await page.getByLabel('Archived values of note').selectOption('Put them into remark');
  await page.getByLabel('Archived values of amount').selectOption('Convert them to numeric(10,2)');
  await expectAccessible(page, 'restore-columns');
  await page.getByRole('button', { name: 'Start a dry run with these choices' }).click();

  const warnings = page.getByRole('list', { name: 'Warnings' });
  await expect(warnings).toContainText('The archived values of note go into remark.');
  await expect(warnings).toContainText('100 rows cannot be put back');
  await expectAccessible(page, 'restore-warnings');
  await page.getByLabel('Reason').fill('Support needs them');
  await page.keyboard.press('Enter');
  await approveElsewhere(app, page);
  expect(await orders.sql`select from outbox where remark = 'kept' and amount = 1.01`).toHaveLength(30);

  await page.goto('/retention/orders?find=70');
  await expect(page.getByRole('region', { name: 'Archives' })).toContainText('is missing: ids 70, 1, 2');
  await expectAccessible(page, 'retention-lost');
});
