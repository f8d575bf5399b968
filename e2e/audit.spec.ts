import { createOrders, dead } from '@/test/support/orders';
import { expectAccessible } from './support/accessibility';
import { requestApproval } from './support/approval';
import { expect, test } from './support/test';

test('an auditor finds an operation, a reveal and an export, and is told of a failed download', async ({
  launch,
  open,
}) => {
  const orders = await createOrders();
  await orders.add(3, { ...dead, last_error: "'password=hunter2'" });
  const app = await launch({ orders: orders.source });
  const id = await requestApproval(app, { source: 'orders', kind: 'replay', select: { state: 'dead' } });
  const status = async () => (await app.call('operator', 'GET', `/operations/${id}`)).status;
  await app.call('approver', 'POST', `/operations/${id}/approve`, {});
  await expect.poll(status).toBe('completed');
  await orders.add(1, { ...dead, last_error: "'password=hunter2'" });

  const page = await open(app, 'operator', '/audit', { expectedErrors: /status of 50[02]|status of 400/ });
  const rows = page.getByRole('table', { name: 'Audit entries' });
  const short = id.slice(0, 8);

  await test.step('the short id finds its entries, with the batches folded', async () => {
    await page.getByLabel('Operation', { exact: true }).fill(short);
    await expect(rows).not.toContainText('session.started');
    await expect(rows).toContainText('operation.approved');
    await expect(rows).not.toContainText('batch.applied');
    await page.getByLabel('Show batches and notices').check();
    await expect(rows).toContainText('batch.applied');
  });

  await test.step('From and To in one minute mean that minute', async () => {
    const { items } = await app.call('operator', 'GET', '/audit?action=operation.approved');
    const minute = `${items[0].at.slice(0, 16)}:00.000Z`;
    await page.goto(`/audit?from=${minute}&to=${minute}`);
    await expect(rows).toContainText('operation.approved');
  });

  await test.step('the palette opens it by either id', async () => {
    for (const typed of [short, id]) {
      await page.goto('/audit');
      await expect(rows).toBeVisible();
      await page.keyboard.press('Control+k');
      await page.getByRole('combobox', { name: 'Go to' }).fill(typed);
      await expect(page.getByRole('option', { selected: true })).toHaveText(`Operation ${short} in orders`);
      await expectAccessible(page, 'palette-operation');
      await page.keyboard.press('Enter');
      await expect(page).toHaveURL(`/operations/${id}`);
    }
  });

  await test.step('a reveal can be cancelled, and an export says when it fails', async () => {
    await page.goto('/sources/orders/messages?state=dead&q=attempts:>0');
    await page.getByRole('table').getByText('4', { exact: true }).first().click();
    await page.getByRole('button', { name: 'Reveal' }).click();
    await expectAccessible(page, 'reveal-form');
    await page.getByRole('button', { name: 'Cancel' }).click();
    await page.getByRole('button', { name: 'Reveal' }).click();
    await page.getByLabel('Reason, for the audit log').fill('Ticket 12');
    await page.keyboard.press('Enter');
    await expect(page.getByRole('button', { name: 'Mask again' })).toBeVisible();
    await page.keyboard.press('Escape');

    const exportRows = async () => {
      await page.getByRole('button', { name: 'Export' }).click();
      await page.getByRole('menuitem', { name: /CSV/ }).click();
    };
    const [download] = await Promise.all([page.waitForEvent('download'), exportRows()]);
    expect(download.suggestedFilename()).toBe('orders-dead.csv');
    await orders.sql`alter table outbox rename column attempt_count to renamed`;
    await exportRows();
    await expect(page.getByRole('dialog', { name: 'The download failed' })).toContainText('attempt_count');
    await expectAccessible(page, 'download-failed');
  });

  await test.step('the log names the message and the filter, and says who can verify it', async () => {
    await page.goto('/audit');
    await expect(rows.getByRole('row', { name: /message.revealed/ })).toContainText('message: 4 · Ticket 12');
    await expect(rows.getByRole('row', { name: /message.exportFinished/ })).toContainText(
      'filter: attempts:>0',
    );
    await expect(rows.getByRole('row', { name: /message.exportFailed/ })).toContainText('outcome: failed');
    await page.getByRole('button', { name: 'Why is this unavailable?' }).click();
    await expect(page.getByRole('dialog')).toContainText('Only an admin of all sources can verify');
    await expectAccessible(page, 'audit-as-operator');
  });
});
