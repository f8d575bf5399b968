import { createOrders, dead } from '@/test/support/orders';
import { expectAccessible } from './support/accessibility';
import { expectAwaitingApproval } from './support/approval';
import { password } from './support/console';
import { expect, test } from './support/test';

test('a viewer who is made operator of one source can request and break glass there alone', async ({
  launch,
  open,
}) => {
  const { source, add } = await createOrders();
  await add(2, dead);
  const app = await launch({ orders: source, payments: { ...source, approval: { breakGlass: 'operator' } } });
  const admin = await open(app, 'admin', '/settings');
  const dialog = admin.getByRole('dialog');
  await admin.getByRole('button', { name: 'Add a person' }).click();
  await dialog.getByLabel('Email').fill('on-call@example.com');
  await dialog.getByRole('button', { name: 'Add a role on one source' }).click();
  await dialog.getByLabel('Also').selectOption('operator');
  await dialog.getByLabel('On the source').fill('payments');
  await expectAccessible(admin, 'add-source-role');
  await dialog.getByRole('button', { name: 'Add and get their link' }).click();
  const link = await dialog.getByRole('group', { name: 'One-time link' }).textContent();
  await admin.keyboard.press('Escape');
  await expect(admin.getByRole('row', { name: /on-call@/ })).toContainText('and operator on payments');
  await expectAccessible(admin, 'source-roles');

  const page = await open(app, null, link);
  await page.getByLabel('Password').fill(password);
  await page.keyboard.press('Enter');
  await expect(page.getByRole('banner')).toContainText('Viewer, operator on payments');
  const hold = page.getByRole('button', { name: 'Place a hold…' });
  await page.goto('/retention/orders');
  await expect(hold).toBeDisabled();
  await page.goto('/retention/payments');
  await expect(page.getByRole('banner')).toContainText('on-call@example.com');
  await expect(hold).toBeEnabled();

  const post = async (path, data) =>
    (await page.request.post(`/api/v1${path}`, { data, headers: { origin: app.url } })).json();
  const { id } = await post('/operations', { source: 'payments', kind: 'replay' });
  await expect
    .poll(async () => (await post(`/operations/${id}/submit`, { reason: 'An outage' })).status)
    .toBe('awaitingApproval');
  await page.goto(`/operations/${id}`);
  await expectAwaitingApproval(page);
  await page.getByRole('button', { name: 'Break glass…' }).click();
  await page.getByLabel('Reason').fill('Nobody answers');
  await page.getByRole('button', { name: /^Break glass and/ }).click();
  await expect
    .poll(async () => (await (await page.request.get(`/api/v1/operations/${id}`)).json()).status)
    .toBe('completed');
});
