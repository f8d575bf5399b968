import { readFileSync } from 'node:fs';
import { createDatabase, fixture } from '@/test/support/database';
import { createOrders, ordersMapping } from '@/test/support/orders';
import { expectAccessible } from './support/accessibility';
import { expect, test } from './support/test';

const rowsOf = (page) => page.getByRole('table', { name: 'Messages' }).locator('tbody tr');

test('from the overview, the largest cause among 50,000 dead rows is requested for replay within 6 clicks', async ({
  launch,
  open,
}) => {
  const orders = await createOrders();
  await orders.add(50_000, {
    status: "'dead'",
    attempt_count: 8,
    aggregate_id: "'order-' || n",
    event_type: "(array['OrderPaid', 'OrderShipped', 'OrderPlaced'])[n % 3 + 1]",
    occurred_at: "now() - n * interval '1 second'",
    last_error: `case
      when n % 10 < 5 then 'HTTP 503 from https://billing.example/orders/' || n || ' after ' || n % 997 || 'ms'
      when n % 10 < 8 then 'HTTP 401 from https://billing.example/orders/' || n || ' after ' || n % 997 || 'ms'
      when n % 10 = 8 then 'java.net.SocketTimeoutException: no answer for ' || gen_random_uuid() || E'\\n\\tat Relay.send(Relay.java:42)'
      else 'connect ECONNREFUSED 10.0.' || n % 251 || '.' || n % 241 || ':5672' end`,
  });
  const store = await createDatabase();
  const app = await launch({ orders: orders.source }, { store: store.url });
  const page = await open(app, 'operator');
  let clicks = 0;
  await page.exposeFunction('countClick', () => (clicks += 1));
  await page.evaluate(() => document.addEventListener('mousedown', () => window.countClick(), true));

  await page
    .getByRole('main')
    .getByRole('link', { name: /50,000/ })
    .first()
    .click();
  const causes = page.getByRole('region', { name: 'Causes' }).getByRole('listitem');
  await expect(causes).toHaveText([/^25,000HTTP 503/, /^15,000HTTP 401/, /^5,000/, /^5,000/]);
  await expectAccessible(page, 'messages-causes');
  await causes.first().getByRole('button', { name: 'Replay 25,000 rows' }).click();
  await page.getByLabel('Reason').fill('Billing is back');
  await page.getByRole('button', { name: /^Request approval/ }).click();
  await expect(page.getByText('Awaiting approval').first()).toBeVisible();
  expect(clicks).toBeGreaterThan(0);
  expect(clicks).toBeLessThanOrEqual(6);

  const selected = (await store.sql`select id::int from operation_rows`).map(({ id }) => id);
  expect([selected.length, new Set(selected).size]).toEqual([25_000, 25_000]);
  expect(selected.filter((n) => n % 10 >= 5)).toEqual([]);
});

test('searching, selecting, reading and revealing messages', async ({ launch, open }) => {
  const orders = await createOrders();
  await orders.add(60, {
    status: "'dead'",
    aggregate_id: "'order-' || n",
    attempt_count: 5,
    event_type: "case when n % 2 = 0 then 'OrderPaid' else 'OrderShipped' end",
    last_error: "case when n <= 4 then 'schema rejected' else 'timeout after ' || n || 'ms' end",
    payload: `('{"total": 1.10, "customer": {"id": ' || n || ', "email": "ann@example.com"}}')::json`,
  });
  await orders.add(2, { aggregate_id: "'order-2'" });
  const awkward = await createDatabase(`${fixture('awkward-rows.sql')}
    insert into outbox (id, payload) values (14, (repeat('[', 10000) || repeat(']', 10000))::json);
    create table paths (id text primary key); insert into paths values ('a/b?c#d%20 注')`);
  const app = await launch({
    orders: orders.source,
    awkward: { url: awkward.url, ...ordersMapping },
    paths: { url: awkward.url, table: 'paths' },
  });
  const page = await open(app, 'operator', '/sources/orders/messages');
  const rows = rowsOf(page);
  const search = page.getByRole('combobox', { name: 'Search messages' });
  const panel = page.getByRole('dialog');

  await test.step('the page and the cause are in the address', async () => {
    await expect(rows).toHaveCount(50);
    await page.getByRole('button', { name: 'Next page' }).click();
    await expect(page).toHaveURL(/cursor=/);
    await page.reload();
    await expect(rows).toHaveCount(10);
    await page.getByRole('button', { name: 'schema rejected', exact: true }).click();
    await expect(rows).toHaveCount(4);
    await expect(page).toHaveURL(/cause=/);
    await page.getByRole('button', { name: 'Stop listing one cause only' }).click();
    await expect(rows).toHaveCount(50);
  });

  await test.step('the search completes, points at a mistake, and finds an id in another state', async () => {
    await page.keyboard.press('/');
    await page.keyboard.type('ty');
    await page.keyboard.press('Tab');
    await expect(page.getByRole('option')).toHaveText(['type:OrderPaid', 'type:OrderShipped']);
    await expectAccessible(page, 'messages-completion');
    await page.keyboard.press('ArrowDown');
    await page.keyboard.press('Enter');
    await page.keyboard.type('atempts:>3\n');
    await expect(page.getByRole('alert').locator('mark')).toHaveText('atempts');
    await search.fill('61');
    await search.press('Enter');
    await expect(page.getByText('has this id, and is pending')).toBeVisible();
    await search.fill('type:OrderPaid payload.customer.id:<=12');
    await search.press('Enter');
    await expect(rows).toHaveCount(6);
    await search.press('Escape');
  });

  await test.step('keys and shift-click select, and the export has those rows', async () => {
    for (const key of 'jjjkx') await page.keyboard.press(key);
    await rows
      .nth(3)
      .getByRole('checkbox')
      .click({ modifiers: ['Shift'] });
    await expect(page.getByRole('button', { name: 'Discard 3 rows' })).toBeVisible();
    await expect(rows.getByRole('checkbox', { checked: true })).toHaveCount(3);
    await page.getByRole('button', { name: 'Export' }).click();
    const [download] = await Promise.all([
      page.waitForEvent('download'),
      page.getByRole('menuitem', { name: /NDJSON/ }).click(),
    ]);
    const lines = readFileSync(await download.path(), 'utf8')
      .trim()
      .split('\n');
    expect(lines.map((line) => JSON.parse(line).id)).toEqual(['4', '6', '8']);
  });

  await test.step('a message shows its payload and what it holds up, and is revealed for a reason', async () => {
    await rows.first().getByRole('button').press('Enter');
    await expect(panel.getByRole('group', { name: 'Payload as a tree' })).toContainText('total: 1.10');
    await expect(panel).toContainText('holds up 2 later messages');
    await expect(panel).not.toContainText('ann@');
    await expectAccessible(page, 'messages-panel');
    await panel.getByRole('button', { name: 'Reveal' }).click();
    await page.keyboard.type('Support ticket\n');
    await expect(panel).toContainText('ann@example.com');
    await page.keyboard.press('j');
    await expect(page).toHaveURL(/message=4/);
    await expect(panel).toContainText('[masked]');
  });

  await test.step('awkward rows stay exact, and stay text', async () => {
    await page.goto('/sources/awkward/messages?state=dead&message=9007199254740992');
    await expect(rows).toHaveCount(16);
    await expect(panel).toContainText('ref: 9007199254740993');
    await panel.getByRole('button', { name: 'Raw' }).click();
    await expect(panel.getByRole('group', { name: 'payload text' })).toHaveText(
      '{"total": 1.10, "ref": 9007199254740993}',
    );
    await rows.getByRole('button', { name: '5', exact: true }).click();
    await expect(panel).toContainText('<img src=x onerror="document.title=1">');
    await expect(page.locator('img[src=x]')).toHaveCount(0);
    await rows.getByRole('button', { name: '14', exact: true }).click();
    await expect(panel.getByRole('button', { name: /1 item/ })).toHaveCount(4);
    await expect(page.locator('body')).not.toContainText('not-a-real-password');

    await page.goto('/sources/paths/messages');
    await rows.getByRole('button').click();
    await expect(panel.getByRole('region', { name: 'Columns' })).toContainText('a/b?c#d%20 注');
  });
});

test('the first rows come with the page, for those who may see them only', async ({ launch }) => {
  const orders = await createOrders();
  await orders.add(3, { status: "'dead'", event_type: "'InvoiceVoided'" });
  const app = await launch({ orders: orders.source, other: orders.source });
  await app.call('admin', 'GET', '/sources/orders/messages');
  const { cookies } = await app.storageState('viewer');
  const cookie = cookies.map(({ name, value }) => `${name}=${value}`).join('; ');
  const pageFor = async (headers) => (await fetch(`${app.url}/sources/orders/messages`, { headers })).text();

  await expect.poll(() => pageFor({ cookie })).toContain('>InvoiceVoided<');
  expect(await pageFor({})).not.toContain('InvoiceVoided');
  const { items } = await app.call('admin', 'GET', '/users');
  const { id } = items.find(({ role }) => role === 'viewer');
  await app.call('admin', 'POST', `/users/${id}`, { sources: ['other'] });
  expect(await pageFor({ cookie })).not.toContain('InvoiceVoided');
});
