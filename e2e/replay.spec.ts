import { text } from 'node:stream/consumers';
import { createOrders } from '@/test/support/orders';
import { expectAccessible } from './support/accessibility';
import { expectAwaitingApproval } from './support/approval';
import { expect, phone, test } from './support/test';

const dead = {
  status: "'dead'",
  aggregate_id: "'order-' || n",
  attempt_count: '5',
  last_error: "'connect ETIMEDOUT 10.0.0.' || n || ':5672'",
  occurred_at: "now() - n * interval '20 minutes'",
};

const statusOf = (page) => page.getByRole('status', { name: 'Status' });
const resultOf = (page) => page.getByRole('status', { name: 'Result' });
const outcomesOf = (page) => page.getByRole('list', { name: 'Outcomes' }).getByRole('listitem');

test('dead rows are picked, previewed, approved on a phone by someone else, delivered and audited', async ({
  launch,
  open,
  relay,
}) => {
  const orders = await createOrders();
  await orders.add(5, dead);
  await orders.add(1, { ...dead, event_type: "'OrderPoisoned'", aggregate_id: "'order-6'" });
  await orders.add(4, { ...dead, aggregate_id: "'other-' || n" });
  // A newer event of row 1's aggregate is already out.
  await orders.add(1, { status: "'sent'", aggregate_id: "'order-1'", published_at: 'now()' });
  const delivered = await relay(orders);
  const app = await launch({ orders: orders.source });
  const requester = await open(app, 'operator', '/sources/orders/messages?state=dead');

  await test.step('the dry run warns, and changes nothing', async () => {
    for (const id of [1, 2, 3, 4, 5, 6]) await requester.getByLabel(`Select ${id}`, { exact: true }).click();
    await requester.getByRole('button', { name: 'Replay 6 rows' }).click();
    await expect(requester.getByRole('heading', { level: 1 })).toHaveText('Replay 6 dead rows in orders');
    await expect(requester.getByRole('list', { name: 'By type' })).toContainText('OrderPaid5');
    await expect(requester.getByRole('region', { name: 'Sample rows' })).toContainText('dead → pending');
    await expectAccessible(requester, 'operation-previewed');
    await requester.getByRole('button', { name: 'Leave out 1 row' }).click();
    await expect(requester.getByRole('heading', { level: 1 })).toHaveText('Replay 5 dead rows in orders');
    expect(await orders.statuses()).toEqual({ dead: 10, sent: 1 });
  });

  await test.step('the requester asks, and cannot approve', async () => {
    await requester.getByLabel('Reason').fill('The broker is back <b>up</b>');
    await requester.getByRole('button', { name: 'Request approval to replay 5 rows' }).click();
    await expect(statusOf(requester)).toHaveText('Awaiting approval');
    await expect(requester.getByText('No selected row has changed')).toBeVisible();
    await expect(requester.getByRole('button', { name: /^Approve/ })).toHaveCount(0);
  });

  await test.step('the approver sees what has changed since, and approves', async () => {
    await orders.sql`update outbox set last_error = 'edited by the owner' where id = 2`;
    // For a moment every viewer is given the drift that the requester's page has just read.
    const drift = () => app.call('approver', 'GET', `${new URL(requester.url()).pathname}/drift`);
    await expect.poll(drift).toMatchObject({ changed: 1 });
    const approver = await open(app, 'approver', '/', phone);
    await approver.getByRole('region', { name: 'Needs attention' }).getByRole('link').tap();
    await expect(approver.getByRole('blockquote')).toHaveText('The broker is back <b>up</b>');
    await expect(approver.getByText('1 row has changed since the dry run')).toBeVisible();
    await expectAccessible(approver, 'operation-approval');
    expect(await approver.evaluate(() => document.documentElement.scrollWidth)).toBe(phone.viewport.width);
    await approver.getByRole('button', { name: 'Approve and replay 4 rows' }).tap();
  });

  await test.step('the relay delivers, and the receipt says so', async () => {
    await expect(statusOf(requester)).toHaveText('Completed');
    await expect(outcomesOf(requester)).toHaveText([
      /^Delivered 3$/,
      /^Dead again 1SchemaException/,
      /^Skipped 1/,
    ]);
    await expect(resultOf(requester)).toHaveText('Partly succeeded');
    expect(await delivered()).toEqual([3, 4, 5]);
    await expectAccessible(requester, 'operation-receipt');
    const download = requester.waitForEvent('download');
    await requester.getByRole('link', { name: 'Markdown' }).click();
    expect(await text(await (await download).createReadStream())).toContain(
      '# Replay of 5 dead rows in orders',
    );
  });

  await test.step('the audit log has each step', async () => {
    await requester.getByRole('link', { name: 'Audit entries' }).click();
    await requester.getByLabel('Show batches and notices').check();
    for (const entry of [
      /operation.submitted operator@example.com orders .* The broker is back/,
      /operation.approved approver@example.com orders/,
      /batch.applied/,
      /operation.completed/,
    ])
      await expect(requester.getByRole('row', { name: entry }).first()).toBeVisible();
    await expectAccessible(requester, 'audit-operation');
  });
});

test('broken glass runs at once and is reviewed; the run is paused, paced, cancelled and recalled', async ({
  launch,
  open,
}) => {
  const orders = await createOrders();
  await orders.add(600, { ...dead, last_error: "'HTTP 503'" });
  const app = await launch({ orders: orders.source });
  const { id } = await app.call('admin', 'POST', '/operations', { source: 'orders', kind: 'replay' });
  const admin = await open(app, 'admin', `/operations/${id}`);
  const dialog = admin.getByRole('dialog');

  await admin.getByLabel('Reason').fill('Checkout is down');
  await admin.getByLabel('Rows a second').fill('2');
  await admin.keyboard.press('Enter');
  await admin.getByRole('button', { name: 'Break glass…' }).click();
  await dialog.getByLabel('Reason').fill('Nobody answers the page');
  await expectAccessible(admin, 'break-glass');
  await dialog.getByRole('button', { name: 'Break glass and replay 600 rows' }).click();
  await expect.poll(async () => (await orders.statuses()).pending).toBeGreaterThan(0);

  await admin.getByRole('button', { name: 'Pause' }).click();
  await expect(statusOf(admin)).toHaveText('PausedBroken glass');
  await admin.getByRole('button', { name: 'Change pace…' }).click();
  await dialog.getByLabel('Rows a second').fill('1');
  await expectAccessible(admin, 'change-pace');
  await dialog.getByRole('button', { name: 'Set the pace' }).click();
  await expect(admin.getByRole('region', { name: 'Progress' })).toContainText('1 row a second');
  await expectAccessible(admin, 'operation-paused');
  await admin.getByRole('button', { name: 'Resume' }).click();
  await expect(statusOf(admin)).toContainText('Running');
  await admin.getByRole('button', { name: 'Cancel…' }).click();
  await expectAccessible(admin, 'cancel');
  await dialog.getByRole('button', { name: 'Cancel the operation' }).click();
  await expect(statusOf(admin)).toContainText('Cancelled');
  await expect(admin.getByRole('main')).toBeFocused();
  await expect(outcomesOf(admin)).toHaveText([/^Still waiting/, /^Not run/]);

  await admin.getByRole('button', { name: 'Recall waiting rows' }).click();
  await admin.getByLabel('Reason').fill('The relay is still down');
  await admin.keyboard.press('Enter');
  await expectAwaitingApproval(admin);

  const approver = await open(app, 'approver', '/operations?view=attention');
  await expect(approver.getByRole('table').getByRole('link')).toHaveText([/^Recall/, 'Replay 600 dead rows']);
  await expectAccessible(approver, 'operations');
  await approver.getByRole('link', { name: /^Recall/ }).click();
  await expectAwaitingApproval(approver);
  await approver.getByRole('button', { name: /^Approve and recall/ }).click();
  await expect.poll(orders.statuses).toEqual({ dead: 600 });
  await approver.getByRole('link', { name: 'The operation that this undoes' }).click();
  await approver.getByRole('button', { name: 'Review…' }).click();
  await approver.getByRole('button', { name: 'Mark as reviewed' }).click();
  await expect(approver.getByRole('region', { name: 'History' })).toContainText('Reviewed');
  await expect(approver.getByText('ran this without approval')).toHaveCount(0);
  await expect(outcomesOf(approver)).toHaveText([/^Recalled/, /^Not run/]);
  await expect(approver.getByRole('region', { name: 'History' }).getByRole('listitem')).toContainText([
    'Glass broken',
    'Started',
    'Paused',
    /Pace changed.*admin@example.com1 row a second/,
    'Resumed',
    /Cancelled.*admin@example.com/,
  ]);
});

test("an uncured cause stops itself with the form's defaults, and a second person sees that it failed", async ({
  launch,
  open,
  relay,
}) => {
  const orders = await createOrders();
  await orders.add(55, { ...dead, event_type: "'OrderPoisoned'" });
  await relay(orders);
  const app = await launch({ orders: orders.source });
  const start = () => app.call('operator', 'POST', '/operations', { source: 'orders', kind: 'replay' });
  const [{ id }, second] = [await start(), await start()];
  const requester = await open(app, 'operator', `/operations/${id}`);
  await expect(requester.getByRole('group', { name: 'The change' })).toContainText("status = 'pending'");
  await expect(requester.getByRole('button', { name: 'Cancel…' })).toBeVisible();
  await requester.getByLabel('Reason').fill('It may work now');
  await requester.keyboard.press('Enter');
  await expectAwaitingApproval(requester);
  await app.call('operator', 'POST', `/operations/${second.id}/submit`, { reason: 'The same rows' });
  await app.call('approver', 'POST', `/operations/${id}/approve`, {});

  const colleague = await open(app, 'viewer', '/');
  const attention = colleague.getByRole('region', { name: 'Needs attention' }).getByRole('link');
  await expect(attention).toHaveText(/PausedFailedReplay 55 dead rows.*20 of 20 canary rows died again/);
  await expectAccessible(colleague, 'overview-failed-canary');
  await expect(outcomesOf(requester)).toHaveText([/^Dead again 20/, /^Not run 35/]);
  await expectAccessible(requester, 'operation-failed-canary');

  await test.step('going on takes a confirmation that names the failure, and is on record', async () => {
    await requester.getByRole('button', { name: 'Resume…' }).click();
    await expect(requester.getByRole('dialog')).toContainText('20 of 20 canary rows died again');
    await expectAccessible(requester, 'resume-failed-canary');
    await requester.getByRole('button', { name: 'Go on and replay 35 rows' }).click();
    await expect(statusOf(requester)).toHaveText('Completed');
    await expect(resultOf(requester)).toHaveText('Failed');
    await expect(requester.getByRole('region', { name: 'History' }).getByRole('listitem')).toContainText([
      /Stopped itself.*20 of 20/,
      /Resumed despite the failed canary.*operator@example.com/,
    ]);
    await expect(attention).toHaveText(/CompletedFailed.*55 of 55 replayed rows did not get through/);
    await expectAccessible(requester, 'operation-failed');
  });

  await test.step('the other request for these rows has none left', async () => {
    await colleague.close();
    const approver = await open(app, 'approver', `/operations/${second.id}`);
    await expect(approver.getByRole('button', { name: 'No row is left to approve' })).toBeDisabled();
  });
});
