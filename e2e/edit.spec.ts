import { createOrders, dead, sentDaysAgo } from '@/test/support/orders';
import { expectAccessible } from './support/accessibility';
import { expectAwaitingApproval } from './support/approval';
import { expect, phone, test } from './support/test';

const allow = ['edit', 'correct'];

async function requestAndApprove(page, approver) {
  await page.getByLabel('Reason').fill('The producer had a bug');
  await page.getByRole('button', { name: /^Request/ }).click();
  await expectAwaitingApproval(page);
  await approver.goto(page.url());
  await expectAwaitingApproval(approver);
  return () => approver.getByRole('button', { name: /^Approve/ }).click();
}

test('a malformed payload is mended in the editor, keeping every other byte, and is then delivered', async ({
  launch,
  open,
  relay,
}) => {
  const orders = await createOrders({ allow });
  await orders.sql`alter table outbox alter payload type text`;
  const stored = '{"invoice":9007199254740993,\r\n "password": "hunter2", "amount":12,50}';
  await orders.add(1, { payload: `'${stored}'`, attempt_count: 40, last_error: "'Unexpected number'" });
  const app = await launch({ orders: orders.source });
  const page = await open(app, 'operator', '/sources/orders/messages?state=pending&message=1');
  const scripts = [];
  page.on('request', (request) => request.resourceType() === 'script' && scripts.push(request.url()));

  await page.getByRole('button', { name: 'Edit', exact: true }).click();
  await page.getByRole('dialog', { name: 'Edit message 1' }).getByLabel('Reason').fill('To mend it');
  const loadedBefore = scripts.length;
  await page.getByRole('button', { name: 'Reveal and edit' }).click();
  const editor = page.getByRole('textbox', { name: 'Payload' });
  await expect(editor).toContainText('hunter2');
  await expect(editor).toBeFocused();
  expect(scripts.length, 'the editor is loaded only now').toBeGreaterThan(loadedBefore);
  await expect(page.getByText('This is not valid JSON: it goes wrong at line 2, column 37.')).toBeVisible();
  await expectAccessible(page, 'edit-payload');
  await orders.sql`update outbox set status = 'processing'`;
  await expect(page.getByText('In flight', { exact: true }).last()).toBeAttached();
  await orders.sql`update outbox set status = 'pending'`;
  await editor.click();
  for (const key of ['Control+End', 'ArrowLeft', 'ArrowLeft', 'ArrowLeft', 'Backspace', '.'])
    await page.keyboard.press(key);
  await page.getByRole('button', { name: 'Start the dry run' }).click();

  const approver = await open(app, 'approver', '/', phone);
  const approve = await requestAndApprove(page, approver);
  const change = approver.getByRole('region', { name: 'The change' });
  await expect(change.getByRole('group', { name: 'payload after' })).toContainText(
    '"password": "[masked]", "amount":12.50}',
  );
  await expectAccessible(approver, 'edit-approval');
  await approve();
  await expect(page.getByRole('status', { name: 'Status' })).toHaveText('Completed');
  expect(await orders.sql`select payload from outbox`).toEqual([
    { payload: stored.replace('12,50', '12.50') },
  ]);
  await relay(orders);
  await expect(page.getByRole('status', { name: 'Result' })).toHaveText('Succeeded');
});

test('a patch mends many dead rows, and a sent message is corrected', async ({ launch, open, relay }) => {
  const orders = await createOrders({ allow });
  await orders.add(1, { ...sentDaysAgo(1), aggregate_id: "'o1'", payload: `'{"currency": "HRK"}'` });
  await orders.add(55, { ...dead, payload: `'{"total": 1.10, "currency": "HRK"}'` });
  await orders.add(1, { ...dead, payload: `'{"total": 2}'` });
  const [app] = await Promise.all([launch({ orders: orders.source }), relay(orders)]);
  const [page, approver] = [
    await open(app, 'operator', '/sources/orders/messages?state=dead'),
    await open(app, 'approver'),
  ];

  await page.getByRole('button', { name: /^Edit / }).click();
  await page
    .getByRole('textbox', { name: 'Patch for the payload' })
    .fill('[{"op":"replace","path":"/currency","value":"EUR"}]');
  await expectAccessible(page, 'edit-patch');
  await page.getByRole('button', { name: 'Start the dry run' }).click();
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('Edit 55 dead rows in orders');
  await expect(page.getByRole('region', { name: 'Rows that it does not fit' })).toContainText(
    '57It has no /currency',
  );
  await expectAccessible(page, 'edit-dry-run');
  await (
    await requestAndApprove(page, approver)
  )();
  await expect(page.getByRole('status', { name: 'Result' })).toHaveText('Succeeded');
  expect(
    await orders.sql`select from outbox where payload::text = '{"total": 1.10, "currency": "EUR"}' and status = 'sent'`,
  ).toHaveLength(55);

  await page.goto('/sources/orders/messages?state=sent&message=1');
  await page.getByRole('button', { name: 'Correct', exact: true }).click();
  await page.getByRole('textbox', { name: 'Payload' }).fill('{"currency": "EUR"}');
  await page.getByRole('button', { name: 'Start the dry run' }).click();
  await (
    await requestAndApprove(page, approver)
  )();
  await expect(page.getByRole('status', { name: 'Result' })).toHaveText('Succeeded');
  await page.goto('/sources/orders/messages?state=sent&message=1');
  await expect(page.getByText('corrected by 58')).toBeVisible();
  await expect(page.getByText('corrects 1')).toBeVisible();
});

test("a patch's numbers reach the row as the request wrote them", async ({ launch, open }) => {
  const orders = await createOrders({ allow });
  await orders.add(1, { ...dead, payload: `'{"id": 1}'` });
  const app = await launch({ orders: orders.source });
  const page = await open(app, 'operator');
  const data =
    '{"source":"orders","kind":"edit","change":{"patch":[{"op":"replace","path":"/id","value":[9007199254740993,1.10]}]}}';
  const response = await page.request.post('/api/v1/operations', {
    data: Buffer.from(data),
    headers: { origin: app.url },
  });
  await page.goto(`/operations/${(await response.json()).id}`);
  await expect(page.getByRole('group', { name: 'payload after' }).first()).toContainText(
    '{"id": [9007199254740993,1.10]}',
  );
});
