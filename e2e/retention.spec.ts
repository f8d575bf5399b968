import { createOrders } from '@/test/support/orders';
import { expectAccessible } from './support/accessibility';
import { approveElsewhere } from './support/approval';
import { expect, test } from './support/test';

const sent = (age) => ({
  status: "'sent'",
  aggregate_id: "'order-' || n",
  occurred_at: `now() - interval '${age}'`,
  published_at: `now() - interval '${age}'`,
});

test('a purge by hand spares a held row, and a purged row is found and restored', async ({
  launch,
  open,
}) => {
  const orders = await createOrders();
  await orders.add(30, sent('40 days'));
  await orders.add(2, { ...sent('40 days'), status: "'dead'", published_at: 'null' });
  const app = await launch({ orders: orders.source, readonly: { ...orders.source, writable: false } });
  const page = await open(app, 'operator', '/retention/readonly', { expectedErrors: /status of 400/ });
  const dialog = page.getByRole('dialog');

  await test.step('a read-only source says what would allow it', async () => {
    await page.getByRole('button', { name: 'Purge by hand…' }).click();
    await expect(dialog.getByRole('group', { name: 'YAML' })).toHaveText('writable: true');
    await expect(dialog.getByRole('button', { name: 'Start the dry run' })).toBeDisabled();
  });

  await test.step('a hold is placed', async () => {
    await page.goto('/retention/orders');
    await page.getByRole('button', { name: 'Place a hold…' }).click();
    await expect(dialog).toContainText('It matches every row');
    await dialog.getByLabel('Aggregate').fill('Order-7');
    await expect(dialog).toContainText('It matches no row');
    await expectAccessible(page, 'hold-dialog');
    await dialog.getByLabel('Aggregate').fill('order-7');
    await expect(dialog).toContainText('Matches 1 row and 0 archived rows.');
    await dialog.getByLabel('Reason').fill('Disputed charge');
    await dialog.getByRole('button', { name: 'Place the hold' }).click();
    await expect(page.getByRole('region', { name: 'Holds' })).toContainText('Aggregate order-7');
    await page.goto('/retention/readonly');
    await expect(page.getByRole('region', { name: 'Holds' })).toContainText('It was placed in orders');
    await expect(page.getByRole('region', { name: 'Holds' })).toContainText('Matches 1 row');
    await page.goto('/retention/orders');
  });

  await test.step("the purge takes a duration and the source's name", async () => {
    await page.getByRole('button', { name: 'Purge by hand…' }).click();
    await dialog.getByLabel('Older than').fill('30');
    await dialog.getByRole('button', { name: 'Start the dry run' }).click();
    await expect(dialog.getByRole('alert')).toContainText('Older than: expected a duration with its unit');
    await expectAccessible(page, 'purge-dialog');
    await dialog.getByLabel('Older than').fill('30 days');
    await dialog.getByRole('button', { name: 'Start the dry run' }).click();

    const request = page.getByRole('button', { name: 'Request approval to purge 29 rows' });
    await page.getByLabel('Reason').fill('The disk is filling');
    await page.getByLabel('Type orders to confirm').fill('order');
    await expect(request).toBeDisabled();
    await expectAccessible(page, 'operation-purge');
    await page.getByLabel('Type orders to confirm').fill('orders');
    await request.click();
    await approveElsewhere(app, page);
    expect(await orders.statuses()).toEqual({ sent: 1, dead: 2 });
  });

  await test.step('one row comes back from the archive', async () => {
    await page.goto('/retention/orders');
    await expect(page.getByRole('button', { name: 'Restore 29 rows' })).toBeVisible();
    await expectAccessible(page, 'retention-source');
    await page.getByLabel('Id or aggregate').fill('order-12');
    await page.keyboard.press('Enter');
    await page.getByText('Columns').click();
    await expectAccessible(page, 'retention-found');
    await page.getByRole('button', { name: 'Restore 1 row' }).click();
    await page.getByLabel('Reason').fill('Support needs it');
    await page.keyboard.press('Enter');
    await approveElsewhere(app, page);
    const kept = await orders.sql`select aggregate_id from outbox where status = 'sent' order by id`.values();
    expect(kept.flat()).toEqual(['order-7', 'order-12']);
  });

  await test.step('an approver lifts the hold', async () => {
    const approver = await open(app, 'approver', '/retention/orders');
    await approver.getByRole('button', { name: 'Lift…' }).click();
    await approver.getByRole('dialog').getByLabel('Reason').fill('The dispute is settled');
    await expectAccessible(approver, 'lift-hold');
    await approver.getByRole('button', { name: 'Lift the hold' }).click();
    await expect(approver.getByRole('region', { name: 'Holds' })).toContainText('No rows are held back');
  });
});

test('a policy deletes nothing until it is approved, and then runs on its schedule', async ({
  launch,
  open,
}) => {
  const orders = await createOrders();
  await orders.add(30, sent('8 days'));
  await orders.add(5, sent('1 day'));
  const retention = { keep: '7d', cron: '*/2 * * * * *' };
  const app = await launch({
    orders: { ...orders.source, retention },
    invoices: (await createOrders()).source,
  });
  const page = await open(app, 'approver', '/retention');

  await expect(page.getByRole('row', { name: /orders Awaiting approval .*7 days/ })).toBeVisible();
  await expectAccessible(page, 'retention');
  await page.getByRole('table').getByRole('link', { name: 'orders' }).click();
  const policy = page.getByRole('region', { name: 'Policy' });
  await expect(policy).toContainText('30 sent rows');
  await expectAccessible(page, 'retention-policy');
  expect(await orders.statuses()).toEqual({ sent: 35 });

  await policy.getByRole('button', { name: 'Approve…' }).click();
  await page.getByRole('button', { name: 'Approve the policy' }).click();
  await expect(policy).toContainText('By approver@example.com');
  await expect.poll(orders.statuses).toEqual({ sent: 5 });
  await expect(page.getByRole('table', { name: 'Past runs' })).toContainText('Purge 30 sent rows');
  await expect(policy).toContainText(/(?<!3)0 sent rows/);
  await expect(page.getByRole('button', { name: 'Restore 30 rows' })).toBeVisible();
  await expect(page.getByRole('region', { name: 'Past runs' })).toContainText('found nothing to delete');
  await expectAccessible(page, 'retention-after-run');
});
