import { createOrders, sentDaysAgo } from '@/test/support/orders';
import { expectAccessible } from './support/accessibility';
import { expectAwaitingApproval } from './support/approval';
import { expect, phone, test } from './support/test';

test('two hours of one type are resent from the table and the archive under one approval', async ({
  launch,
  open,
  relay,
}) => {
  const orders = await createOrders();
  // A row a minute, from two hours before the purge's cut-off to two hours after it.
  await orders.add(240, {
    ...sentDaysAgo(8),
    published_at:
      "now() - interval '7 days 2 hours' + n * interval '1 minute' + case when n > 120 then interval '30 minutes' else '-30 minutes' end",
    event_type: "case when n % 2 = 0 then 'OrderPaid' else 'OrderShipped' end",
    aggregate_id: "'order-' || n % 9",
    payload: `'{"total": 1.10, "password": "hunter2"}'`,
  });
  const [from, to] = await orders.sql`select published_at from outbox where id in (60, 180) order by id`;
  const q = `type:OrderPaid sent:>${new Date(+from.published_at + 1000).toISOString()} sent:<${new Date(+to.published_at + 1000).toISOString()}`;
  const app = await launch({ orders: orders.source });
  const page = await open(app, 'operator', '/retention/orders');
  const approver = await open(app, 'approver', '/', phone);
  const status = page.getByRole('status', { name: 'Status' });
  async function requestAndApprove(inspect = async () => {}) {
    await page.getByLabel('Reason').fill('A consumer lost them');
    await page.getByRole('button', { name: /^Request/ }).click();
    await expectAwaitingApproval(page);
    await approver.goto(page.url());
    await expectAwaitingApproval(approver);
    await inspect();
    await approver.getByRole('button', { name: /^Approve/ }).click();
    await expect(status).toHaveText('Completed');
  }

  await test.step('half of the rows are purged', async () => {
    await page.getByRole('button', { name: 'Purge by hand…' }).click();
    await page.getByRole('dialog').getByLabel('Older than').fill('7d');
    await page.getByRole('button', { name: 'Start the dry run' }).click();
    await page.getByLabel('Type orders to confirm').fill('orders');
    await requestAndApprove();
  });

  await test.step("a filter with no match in the table leads to the archive's search", async () => {
    await page.goto(`/sources/orders/messages?${new URLSearchParams({ state: 'sent', q: `${q} id:62` })}`);
    await page.getByRole('link', { name: 'Search the archive' }).click();
    const found = page.getByRole('list', { name: 'Archived messages' }).getByRole('listitem');
    await expect(found).toHaveCount(1);
    await page.getByLabel('Id or aggregate').fill(q);
    await page.keyboard.press('Enter');
    await expect(found).toHaveCount(30);
    await expect(page.getByText(/^Read (\d+) of \1 chunks? of the archive/)).toBeVisible();
    await expect(page.getByRole('button', { name: 'Resend all that match' })).toBeVisible();
    await expect(page.getByRole('main')).not.toContainText('hunter2');
    await expectAccessible(page, 'archive-filter');
  });

  await test.step('a resend from the table says what it would miss', async () => {
    await page.goto(`/sources/orders/messages?${new URLSearchParams({ state: 'sent', q })}`);
    await page.getByRole('button', { name: 'Resend all that match' }).click();
    await expect(page.getByRole('list', { name: 'Warnings' })).toContainText(
      'The archive has 30 more matching messages',
    );
    await expectAccessible(page, 'resend-warning');
    await page.getByRole('button', { name: 'Include the archive' }).click();
    await expect(page.getByText('The table: 30 rows. The archive: 30 rows.')).toBeVisible();
  });

  await relay(orders);
  await requestAndApprove(async () => {
    await expect(approver.getByText('The table: 30 rows. The archive: 30 rows.')).toBeVisible();
    await expectAccessible(approver, 'resend-approval');
  });
  await expect(page.getByRole('status', { name: 'Result' })).toHaveText('Succeeded');
  await expect(page.getByRole('heading', { level: 1 })).toContainText('60');
});
