import { text } from 'node:stream/consumers';
import { createOrders, dead } from '@/test/support/orders';
import { expectAccessible } from './support/accessibility';
import { requestApproval } from './support/approval';
import { expect, test } from './support/test';

test('a resolved alert leads to its post-mortem, which can be saved as Markdown', async ({
  launch,
  open,
  relay,
}) => {
  const [orders, billing] = [await createOrders(), await createOrders()];
  await orders.add(40, { occurred_at: "now() - interval '12 minutes'" });
  await orders.add(6, dead);
  const quick = {
    sampling: { interval: '500ms', budget: 1, window: '2s' },
    thresholds: { stoppedAfter: '2s' },
  };
  const app = await launch(
    { orders: { ...orders.source, ...quick }, billing: billing.source },
    { alerts: { rules: { stalled: { findings: ['relay-stopped'], for: '0s' } } } },
  );
  const page = await open(app, 'viewer', '/alerts');
  await expect(page.getByRole('region', { name: 'Now' })).toContainText('Firing');
  const from = new Date(Date.now() - 60_000).toISOString();
  const findings = async () =>
    (await app.call('viewer', 'GET', `/post-mortem?sources=orders&from=${from}`)).findings;
  await expect.poll(findings).toContainEqual(expect.objectContaining({ code: 'relay-stopped' }));

  await relay(orders);
  const id = await requestApproval(app, { source: 'orders', kind: 'replay', select: { q: 'error:timeout' } });
  await app.call('approver', 'POST', `/operations/${id}/approve`, {});
  const resolved = page.getByRole('region', { name: 'Resolved' });
  await expect(resolved).toContainText('orders: ');
  await expectAccessible(page, 'alerts-resolved');
  await resolved.getByRole('link', { name: 'Post-mortem' }).first().click();

  const account = page.getByRole('region', { name: 'orders' });
  await expect(account).toContainText(/Peak backlog4\d.*Time to detect.*about 1[2-4]m/);
  await expect(account.getByRole('row').nth(1)).toContainText('timeout after');
  await expect(page.getByRole('region', { name: 'Findings' })).toContainText('relay-stopped');
  await expect(page.getByRole('region', { name: 'Operations' })).toContainText(
    /that match error:timeout.*“The broker is back” · approved by approver@example.com/,
  );
  await expectAccessible(page, 'post-mortem');

  await page.getByLabel('Sources', { exact: true }).and(page.getByRole('combobox')).selectOption('billing');
  await expect(page.getByRole('region', { name: 'billing' })).toContainText(
    'No trouble began in this range.',
  );
  const download = page.waitForEvent('download');
  await page.getByRole('link', { name: 'Markdown' }).click();
  expect(await text(await (await download).createReadStream())).toMatch(
    /^# Post-mortem: orders, billing\n[^]*### Replay of 6 rows in orders/,
  );
});
