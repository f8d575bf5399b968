import { createOrders, dead } from '@/test/support/orders';
import { expectAccessible } from './support/accessibility';
import { requestApproval } from './support/approval';
import { expect, test } from './support/test';

test('a request that someone decides while its page loads is not shown as an error', async ({
  launch,
  open,
}) => {
  const orders = await createOrders();
  await orders.add(3, dead);
  const app = await launch({ orders: orders.source });
  const id = await requestApproval(app, { source: 'orders', kind: 'replay' });
  const beforeDecision = await app.call('approver', 'GET', `/operations/${id}`);
  await app.call('admin', 'POST', `/operations/${id}/reject`, {});

  const page = await open(app, 'approver', '/runbook', { expectedErrors: /status of 409.*\/drift/ });
  await page.route(`**/api/v1/operations/${id}`, (route) => route.fulfill({ json: beforeDecision }));
  await page.goto(`/operations/${id}`);
  const approval = page.getByRole('region', { name: 'Approval' });
  await expect(approval).toContainText('This operation no longer awaits approval');
  await expect(approval.getByRole('alert')).toHaveCount(0);
  await expect(approval.getByRole('button')).toHaveCount(0);
  await expectAccessible(page, 'operation-decided-elsewhere');

  await page.unrouteAll();
  await expect(page.getByRole('status', { name: 'Status' })).toHaveText('Rejected');
  await expect(approval).toBeHidden();
});
