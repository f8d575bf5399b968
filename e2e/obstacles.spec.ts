import { createOrders, sentDaysAgo } from '@/test/support/orders';
import { expectAccessible } from './support/accessibility';
import { approveElsewhere } from './support/approval';
import { expect, test } from './support/test';

test('a restore names its missing grant and a lock, and then shows on the purge that it undid', async ({
  launch,
  open,
}) => {
  const orders = await createOrders();
  await orders.add(3, sentDaysAgo(9));
  const app = await launch({
    orders: { ...orders.source, url: await orders.roleUrl('select, delete on outbox') },
  });
  const page = await open(app, 'operator', '/retention/orders', { expectedErrors: /status of 504/ });
  const undo = page.getByRole('region', { name: 'Undo' });
  await page.getByRole('button', { name: 'Purge by hand…' }).click();
  await page.getByLabel('Older than').fill('7d');
  await page.getByRole('button', { name: 'Start the dry run' }).click();
  await page.getByLabel('Reason').fill('Tidying');
  await page.getByLabel('Type orders to confirm').fill('orders');
  await page.keyboard.press('Enter');
  await approveElsewhere(app, page);

  await undo.getByRole('button', { name: 'Restore these rows' }).click();
  const grants = page.getByRole('group', { name: 'Grants' });
  await expect(grants).toHaveText(/^GRANT INSERT ON public.outbox TO \w+;$/);
  await expectAccessible(page, 'operation-missing-grant');
  await orders.sql.unsafe(await grants.textContent());

  await orders.sql.begin(async (migration) => {
    await migration`lock table outbox`;
    await page.getByLabel('Reason').fill('Purged too soon');
    await page.keyboard.press('Enter');
    await expect(page.getByRole('region', { name: 'Approval' }).getByRole('alert')).toContainText(
      /The comparison with the dry run could not be loaded.*Another transaction holds a lock/,
    );
    await expectAccessible(page, 'operation-locked');
  });
  await approveElsewhere(app, page);
  await expect(page.getByRole('heading', { name: 'Warnings at the time of the dry run' })).toBeVisible();

  await page.getByRole('link', { name: 'The operation that this undoes' }).click();
  await expect(undo.getByRole('listitem')).toContainText(/Restore 3 rows.*Completed/);
  await expect(undo.getByRole('button', { name: 'Restore these rows' })).toBeHidden();
  await expectAccessible(page, 'operation-undone');
  expect(await orders.statuses()).toEqual({ sent: 3 });
});
