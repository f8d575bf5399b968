import { createDatabase } from '@/test/support/database';
import { createOrders, dead, sentDaysAgo } from '@/test/support/orders';
import { expectAccessible } from './support/accessibility';
import { requestApproval } from './support/approval';
import { expect, phone, test } from './support/test';

const rowsOf = (page) => page.getByRole('table', { name: 'Messages' }).locator('tbody tr');
const resultsOf = (page) => page.getByRole('region', { name: 'Matches everywhere' });
const sampling = { interval: '500ms', budget: 1 };

async function search(page, text) {
  const box = page.getByRole('combobox', { name: 'Search messages' });
  await box.fill(text);
  await box.press('Enter');
}

async function purgeOld(app, source) {
  const purge = { source, kind: 'purge', select: { olderThan: '7d' } };
  const id = await requestApproval(app, purge, { reason: 'Old', confirm: source });
  const status = async () => (await app.call('operator', 'GET', `/operations/${id}`)).status;
  await app.call('approver', 'POST', `/operations/${id}/approve`, {});
  await expect.poll(status).toBe('completed');
}

test('what a complaint gives leads to the message, wherever it is', async ({ launch, open }) => {
  const [orders, payments] = [
    await createOrders(),
    await createOrders({ masking: { paths: ['aggregate'] } }),
  ];
  await orders.add(1, {
    ...sentDaysAgo(9),
    aggregate_id: "'order-8518'",
    event_type: "'OrderPlaced'",
    payload: `'{"coupon": "SPRING-77"}'`,
  });
  await orders.add(2, { ...sentDaysAgo(1), aggregate_id: "'order-8518'" });
  await orders.add(1, { ...dead, id: 8518, aggregate_id: "'order-3'" });
  await payments.add(1, { ...sentDaysAgo(9), aggregate_id: "'customer-5'" });
  await payments.add(1, {
    event_type: "'PaymentTaken'",
    headers: `'{"correlation-id": "urn:req:9f1c"}'`,
    payload: `'{"order": {"number": 8518}, "email": "ann@example.com"}'`,
  });
  const [{ message_id: archivedId }] = await orders.sql`select message_id from outbox where id = 1`;
  const [{ message_id: paymentId }] = await payments.sql`select message_id from outbox where id = 2`;
  const app = await launch({ orders: orders.source, payments: payments.source });
  for (const source of ['orders', 'payments']) await purgeOld(app, source);
  // The list refuses a filter on a masked value.
  const page = await open(app, 'operator', '/sources/orders/messages?state=dead', {
    expectedErrors: /400.*ann%40/,
  });
  const results = resultsOf(page);
  const panel = page.getByRole('dialog');

  await test.step("an order number finds the order's messages before the row that has it as its key", async () => {
    await search(page, '8518');
    await expect(results.getByRole('heading', { level: 3 })).toHaveText([
      '3 messages have it in the aggregate: 2 sent, 1 archived',
      '1 message in payments has it in payload.order.number, and is pending',
      /^1 message has this id, and is dead.*may be a coincidence/,
    ]);
    await expect(results).toContainText('payments: Masking hides the aggregate');
    await expectAccessible(page, 'find-order-number');
    await results.getByRole('link', { name: /Sent/ }).first().click();
    await expect(panel).toContainText('order-8518');
    await expect(page).toHaveURL(/state=dead.*messageState=sent/);
    await page.keyboard.press('Escape');
  });

  await test.step('a header with colons is found in another source', async () => {
    await search(page, 'urn:req:9f1c');
    await expect(results).toContainText('1 message in payments has it in headers.correlation-id');
    await results.getByRole('link').click();
    await expect(panel).toContainText('PaymentTaken');
    await expect(page).toHaveURL(/sources\/payments/);
    await page.keyboard.press('Escape');
  });

  await test.step('a masked value is not searched for', async () => {
    await search(page, 'ann@example.com');
    await expect(results).toContainText('Text like this is masked');
    await expect(results.getByRole('status')).toContainText('Not found in what was searched');
    await expect(results.getByRole('link')).toHaveCount(0);
  });

  await test.step('a value in an archived payload leads to its restore', async () => {
    await search(page, 'spring-77');
    await results.getByRole('link', { name: /Archived/ }).click();
    await expect(page.getByRole('button', { name: 'Restore 1 row' })).toBeInViewport();
  });

  await test.step("the archive's own search takes any case, and says what it cannot search", async () => {
    await page.getByLabel('Id or aggregate').fill(archivedId.toUpperCase());
    await page.keyboard.press('Enter');
    await expect(page.getByRole('list', { name: 'Archived messages' })).toContainText(
      'Found as its message id',
    );
    await expectAccessible(page, 'find-archived');
    await page.goto('/retention/payments?find=customer-5');
    await expect(page.getByText('Masking hides the aggregate, so it cannot be searched.')).toBeVisible();
  });

  await test.step('the palette looks in every source, and knows the runbook', async () => {
    const palette = page.getByRole('combobox', { name: 'Go to' });
    await page.keyboard.press('Control+k');
    await palette.fill('runbook');
    await expect(page.getByRole('option', { selected: true })).toHaveText('Runbook');
    await palette.fill(paymentId);
    await expect(page.getByRole('option', { name: /payments: PaymentTaken 2, pending/ })).toContainText(
      'as its message id',
    );
    await expectAccessible(page, 'find-palette');
    await palette.press('Enter');
    await expect(results).toContainText('1 message in payments has this message id, and is pending');
    await expect(results.getByRole('button', { name: 'Search payloads and headers too' })).toBeVisible();
    await expectAccessible(page, 'find-screen');
  });

  await test.step('but only in those that the person may see', async () => {
    await app.storageState('viewer');
    const { items } = await app.call('admin', 'GET', '/users');
    await app.call('admin', 'POST', `/users/${items.find(({ role }) => role === 'viewer').id}`, {
      sources: ['orders'],
    });
    const limited = await open(app, 'viewer', `/find?text=${paymentId}`);
    await expect(resultsOf(limited).getByRole('status')).toContainText(
      /^No message has it.*archive of orders\./,
    );
  });
});

test('a source that is down or slow is named, and the others are still searched', async ({
  launch,
  open,
}) => {
  const [orders, slow, down] = [await createOrders(), await createOrders(), await createDatabase()];
  await orders.add(1, { payload: `'{"ref": "R-7"}'` });
  await slow.add(300, { aggregate_id: "case when n = 1 then 'R-7' end" });
  await slow.sql`create function slowly(value text) returns text language sql as 'select value from pg_sleep(0.003)'`;
  const app = await launch({
    orders: orders.source,
    slow: { ...slow.source, columns: { aggregate: 'slowly(aggregate_id)' }, searchTimeout: '1s' },
    down: { ...orders.source, url: `${down.url}_gone` },
  });
  const page = await open(app, 'viewer', '/find?text=R-7', { expectedErrors: /502/ });
  const results = resultsOf(page);
  await expect(results).toContainText('1 message in orders has it in payload.ref');
  await expect(results).toContainText('down: The table could not be searched');
  await expect(results).toContainText('Time ran out in slow.');
  await expectAccessible(page, 'find-unfinished');
  await expect(async () => {
    for (const button of await results.getByRole('button', { name: 'Search further' }).all())
      await button.click({ timeout: 1000 });
    await expect(results).toContainText('1 message in slow has this aggregate', { timeout: 1500 });
  }).toPass({ timeout: 90_000 });
});

test('lists and the open message keep up with the table', async ({ launch, open, relay }) => {
  const orders = await createOrders({ sampling });
  await orders.add(1, dead);
  await orders.add(1);
  const app = await launch({ orders: orders.source });
  const page = await open(app, 'operator', '/sources/orders/messages?state=dead');
  const rows = rowsOf(page);

  await test.step('Enter searches again', async () => {
    await search(page, 'error:timeout');
    await expect(page.getByRole('button', { name: 'Replay all that match' })).toBeVisible();
    await expect(page.getByRole('button', { name: 'Replay 1 row' })).toBeVisible();
    await orders.add(2, dead);
    await search(page, 'error:timeout');
    await expect(rows).toHaveCount(3);
    await expect(page.getByRole('button', { name: 'Replay 3 rows' })).toBeVisible();
  });

  await test.step('a list that holds still says how many are new', async () => {
    const pending = await open(app, 'viewer', '/sources/orders/messages?state=pending&q=type:OrderPaid');
    await expect(rowsOf(pending)).toHaveCount(1);
    await page.getByRole('button', { name: /^timeout after/ }).click();
    await expect(page.getByRole('button', { name: 'Stop listing one cause only' })).toBeVisible();
    await expect(rows).toHaveCount(3);
    await orders.add(2, dead);
    await orders.add(1);
    await expect(page.getByText('2 new messages since this list was read.')).toBeVisible({ timeout: 60_000 });
    await expect(pending.getByText('1 new message since this list was read.')).toBeVisible({
      timeout: 60_000,
    });
    await expect(rows).toHaveCount(3);
    await expectAccessible(page, 'messages-new');
    await page.getByRole('button', { name: 'Refresh the list' }).click();
    await expect(rows).toHaveCount(5);
    await expect(page.getByText('since this list was read')).toHaveCount(0);
  });

  await test.step('the panel follows its row', async () => {
    await page.goto('/sources/orders/messages?state=pending&message=2');
    const panel = page.getByRole('dialog');
    await expect(panel.getByRole('button', { name: 'Discard' })).toBeVisible();
    await relay(orders);
    await expect(panel.getByRole('heading', { name: /^Message/ })).toContainText('Sent');
    await expect(panel.getByRole('button', { name: 'Discard' })).toHaveCount(0);
    await expect(rows).toHaveCount(0);
  });

  await test.step('a chart says that its figure is a peak', async () => {
    await page.goto('/sources/orders?range=7d');
    await expect(page.getByRole('figure', { name: 'Backlog over time' })).toContainText(
      /Backlog30m peak\dHighest: 2/,
    );
    await expectAccessible(page, 'history-peak');
  });
});

test('times are read as the screen shows them, and malformed JSON is marked', async ({ launch, open }) => {
  const { url } = await createDatabase(`
    create table t (id int primary key, at timestamptz, body text);
    insert into t values (1, '2026-12-27 03:30:05.25Z', '{"invoice":5001,"amount":12,50}'),
      (2, '2026-12-27 05:30Z', '{"invoice":5001,"amount":12.50}')`);
  const app = await launch({
    bills: { url, table: 't', columns: { createdAt: 'at', payload: 'body' }, states: { dead: 'true' } },
  });
  const page = await open(app, 'viewer', '/sources/bills/messages', { timezoneId: 'America/New_York' });
  const ids = rowsOf(page).getByRole('button');

  const [shown] = (await rowsOf(page).locator('time').first().getAttribute('title')).split('\n');
  for (const [q, id] of [
    ['created:<=2026-12-26', '1'],
    ['created:2026-12-27', '2'],
    [`created:${shown}`, '1'],
    ['created:>2026-12-26T22:31', '2'],
  ]) {
    await search(page, q);
    await expect(ids).toHaveText([id]);
  }
  await expect(page.getByText('your zone, America/New_York')).toBeVisible();
  await expect(page).toHaveURL(/22:31:00-05:00/);
  await expectAccessible(page, 'messages-times');
  expect((await app.call('viewer', 'GET', '/sources/bills/messages?q=created:<=2026-12-27')).items).toEqual(
    [],
  );

  await search(page, 'payload.invoice:5001');
  await expect(page.getByText('could not be searched in 1 message with invalid JSON')).toBeVisible();
  await expect(ids).toHaveText(['2']);
  await page.getByRole('button', { name: 'List them' }).click();
  await expect(ids).toHaveText(['1']);
  await ids.click();
  const panel = page.getByRole('dialog');
  await expect(panel).toContainText('Invalid JSON at character 29');
  await expect(panel.locator('mark')).toHaveText('50');
  await expect(panel.getByRole('group', { name: 'Payload as a tree' })).toHaveCount(0);
  await expectAccessible(page, 'messages-invalid-json');
});

test('on a phone, a cause leads to rows that can be told apart, and its buttons fit a thumb', async ({
  launch,
  open,
}) => {
  const orders = await createOrders();
  await orders.add(40, {
    ...dead,
    aggregate_id: "'order-' || n",
    last_error:
      "(array['HTTP 503', 'HTTP 401', 'no route', 'too large', 'no schema'])[n % 5 + 1] || ' for order ' || n",
  });
  const page = await open(
    await launch({ orders: orders.source }),
    'operator',
    '/sources/orders/messages',
    phone,
  );
  await page.getByRole('button', { name: /^HTTP 401/ }).tap();
  await expect(rowsOf(page)).toHaveCount(8);
  for (const text of ['order-1', 'HTTP 401 for order 1'])
    await expect(rowsOf(page).first().getByText(text).filter({ visible: true })).toBeInViewport();
  for (const verb of ['Replay', 'Discard', 'Purge']) {
    const { height } = await page.getByRole('button', { name: `${verb} all that match` }).boundingBox();
    expect(height).toBeGreaterThanOrEqual(44);
  }
  await expectAccessible(page, 'messages-phone');
});
