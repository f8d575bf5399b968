import { createOrders } from '@/test/support/orders';
import { expectAccessible } from './support/accessibility';
import { expectAwaitingApproval } from './support/approval';
import { tabTo } from './support/keyboard';
import { expect, test } from './support/test';

async function goTo(page, words, destination) {
  await expect(page.getByRole('navigation', { name: 'Sources' })).toBeVisible();
  await page.keyboard.press('Control+k');
  await expect(page.getByRole('combobox', { name: 'Go to' })).toBeFocused();
  await page.keyboard.type(words);
  await expect(page.getByRole('option', { selected: true })).toHaveText(destination);
  await page.keyboard.press('Enter');
}

test('a replay is requested, approved and looked up by keyboard alone', async ({ launch, open, relay }) => {
  const orders = await createOrders();
  await orders.add(3, { status: "'dead'", last_error: "'HTTP 503'" });
  const delivered = await relay(orders);
  const app = await launch({ orders: orders.source });

  const requester = await open(app, 'operator');
  await goTo(requester, 'dead ord', 'orders: dead rows');
  await expect(requester.getByLabel('Select 1')).toBeVisible();
  for (const key of 'jxjx') await requester.keyboard.press(key);
  await tabTo(requester.getByRole('button', { name: 'Replay 2 rows' }));
  await expect(requester.getByLabel('Reason')).toBeFocused();
  await requester.keyboard.type('Is it back? Yes\n');
  await expectAwaitingApproval(requester);

  const approver = await open(app, 'approver');
  await goTo(approver, 'replay', 'Replay 2 dead rows in orders');
  await expect(approver.getByRole('blockquote')).toHaveText('Is it back? Yes');
  const reject = approver.getByRole('button', { name: 'Reject…' });
  await tabTo(reject);
  await expect(approver.getByLabel('Reason (optional)')).toBeFocused();
  await expectAccessible(approver, 'reject');
  await approver.keyboard.press('Escape');
  await expect(reject).toBeFocused();
  await approver.keyboard.press('Shift+Tab');
  await expect(approver.getByText('No selected row has changed')).toBeVisible();
  const requested = [];
  approver.on('request', (request) => requested.push(request.url()));
  await tabTo(approver.getByRole('button', { name: 'Approve and replay 2 rows' }));
  await expect(approver.getByRole('list', { name: 'Outcomes' })).toHaveText('Delivered 2');
  expect(await delivered()).toHaveLength(2);
  expect(requested.filter((url) => url.endsWith('/drift'))).toEqual([]);

  await tabTo(approver.getByRole('link', { name: 'Audit entries' }));
  await expect(approver.getByRole('button', { name: 'operation.approved' })).toBeVisible();
  await approver.keyboard.press('?');
  await expect(approver.getByRole('dialog', { name: 'Keyboard shortcuts' })).toBeVisible();
  await expectAccessible(approver, 'shortcuts');
  await approver.keyboard.press('Control+k');
  await expectAccessible(approver, 'palette');
  await approver.keyboard.type('3\n');
  await expect(approver.getByRole('table', { name: 'Messages' }).getByRole('button')).toHaveText(['3']);
});
