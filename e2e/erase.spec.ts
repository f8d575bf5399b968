import { createOrders, dead, sentDaysAgo } from '@/test/support/orders';
import { expectAccessible } from './support/accessibility';
import { approveElsewhere, expectAwaitingApproval } from './support/approval';
import { expect, phone, test } from './support/test';

async function request(page, reason) {
  await page.getByLabel('Reason').fill(reason);
  await page.getByLabel('Type orders to confirm').fill('orders');
  await page.getByRole('button', { name: /^Request/ }).click();
}

test('a person is erased from the table, the archive and an earlier purge, with a certificate', async ({
  launch,
  open,
}) => {
  const orders = await createOrders({ allow: ['erase'] });
  const payload = `'{"name": "Zofia Quillfeather", "email": "zq77@example.org"}'`;
  await orders.add(3, { ...sentDaysAgo(40), payload });
  await orders.add(20, sentDaysAgo(40));
  await orders.add(2, { ...dead, payload });
  await orders.add(1, { payload });
  const app = await launch({ orders: orders.source });
  const page = await open(app, 'operator', '/retention/orders');
  await page.getByRole('button', { name: 'Purge by hand…' }).click();
  await page.getByRole('button', { name: 'Start the dry run' }).click();
  await request(page, 'Monthly');
  await approveElsewhere(app, page);
  await expect(page.getByRole('region', { name: 'Sample rows' })).toContainText('Quillfeather');
  const purge = page.url();

  await page.goto('/retention/orders');
  await page.getByRole('button', { name: 'Erase a person…' }).click();
  await page.getByRole('dialog').getByLabel('Filter').fill('payload.email:zq77@example.org');
  await expectAccessible(page, 'erase-dialog');
  await page.getByRole('button', { name: 'Start the dry run' }).click();
  await expect(page.getByRole('region', { name: 'Dry run' })).toContainText('3 copies in 1 chunk');
  await request(page, 'Ticket 4411, from Zofia Quillfeather');
  await expectAwaitingApproval(page);

  const approver = await open(app, 'approver', page.url(), phone);
  await expect(approver.getByText('payload.email:zq77@example.org')).toBeVisible();
  await expectAccessible(approver, 'erase-approval');
  await approver.getByRole('button', { name: 'Approve and erase 6 rows' }).click();

  const certificate = page.getByRole('region', { name: 'Certificate of erasure' });
  await expect(certificate).toContainText('found nothing');
  await expect(certificate.getByRole('list', { name: 'Erased' })).toContainText(/source 3.*before-images 3/);
  await expect(certificate).toContainText('The broker and the consumers');
  await expect(page.getByRole('main')).not.toContainText(/Quillfeather|zq77/);
  await expectAccessible(page, 'erase-certificate');

  await page.goto(purge);
  await expect(page.getByRole('region', { name: 'Sample rows' })).toContainText(
    'An erasure has removed this sample',
  );
  await expect(page.getByRole('main')).not.toContainText('Quillfeather');
});
