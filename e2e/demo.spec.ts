import path from 'node:path';
import postgres from 'postgres';
import { scratchFolder, startCommand } from '@/test/support/console-process';
import { expectAccessible } from './support/accessibility';
import { expectAwaitingApproval } from './support/approval';
import { expect, test } from './support/test';

let demo;
let shop;

test.beforeAll(async () => {
  const dataDir = scratchFolder();
  demo = await startCommand(['demo', '--data-dir', dataDir]);
  shop = postgres({
    host: path.join(dataDir, 'postgres'),
    port: 5432,
    user: 'console',
    database: 'demo_shop',
  });
});

test.afterAll(async () => {
  await shop?.end();
  await demo?.stop();
});

async function signIn(open, role, route) {
  const page = await open(demo, null, route);
  await page.getByRole('button', { name: `Sign in as ${role}` }).click();
  await expect(page.getByText(`${role}@demo.example`).first()).toBeVisible();
  return page;
}

test("a cured cause is replayed by two people, and the demo's relay delivers it", async ({ open }) => {
  const ids = (
    await shop`select message_id from payments.outbox where last_error like 'HTTP 401%'`.values()
  ).flat();
  const consumed = () => shop`select from fulfilment.inbox where message_id in ${shop(ids)}`;
  expect(await consumed()).toHaveLength(0);

  const operator = await signIn(open, 'operator', '/sources/payments/messages?state=dead');
  const cause = operator.getByRole('listitem').filter({ hasText: 'HTTP 401' });
  await cause.getByRole('button', { name: 'Replay 130 rows' }).click();
  await operator.getByLabel('Reason').fill('The token has been renewed');
  await operator.getByLabel('Canary rows').fill('5');
  await operator.getByRole('button', { name: /^Request approval/ }).click();
  await expectAwaitingApproval(operator);

  const approver = await signIn(open, 'approver', new URL(operator.url()).pathname);
  await expectAwaitingApproval(approver);
  await approver.getByRole('button', { name: /^Approve and replay/ }).click();

  await expect(operator.getByRole('list', { name: 'Outcomes' })).toHaveText('Delivered 130', {
    timeout: 90_000,
  });
  expect(await consumed()).toHaveLength(130);
  await expect(operator.getByRole('region', { name: 'History' })).toContainText('With a canary of 5 rows');
});

test('the panel poisons a message, and switches a relay and a broker', async ({ open }) => {
  const page = await signIn(open, 'operator', '/sources/orders');
  await expect(page.getByText('Healthy').first()).toBeVisible();
  await page.getByRole('button', { name: 'Demo controls' }).click();
  const controls = (name) => page.getByRole('dialog', { name: 'Demo controls' }).getByRole('group', { name });

  await controls('orders').getByRole('button', { name: 'Poison one' }).click();
  await expect(controls('orders').getByRole('status')).toContainText('the broker refuses');
  await expect(page.getByRole('main')).toContainText('Rows are dying: 1 more', { timeout: 60_000 });
  await expectAccessible(page, 'demo-panel');

  const shipped = async (where) => (await shop.unsafe(`select from shipping.outbox where ${where}`)).length;
  await expect(controls('shipping')).toContainText('Relay stopped');
  await controls('shipping').getByRole('button', { name: 'Break broker' }).click();
  await expect(controls('shipping')).toContainText('Broker broken');
  const sent = await shipped("status = 'sent'");
  await controls('shipping').getByRole('button', { name: 'Start relay' }).click();
  await expect.poll(() => shipped('last_error is not null')).toBeGreaterThan(0);
  expect(await shipped("status = 'sent'")).toBe(sent);
  await controls('shipping').getByRole('button', { name: 'Mend broker' }).click();
  await expect.poll(() => shipped("status = 'sent'")).toBeGreaterThan(sent);
});

test('several causes make one dry run', async ({ open }) => {
  const page = await signIn(open, 'operator', '/sources/payments/messages?state=dead');
  for (const cause of ['ECONNREFUSED', 'HTTP 422'])
    await page.getByRole('checkbox', { name: new RegExp(`^Select the cause .*${cause}`) }).check();
  const { length } = await shop`
    select from payments.outbox where status = 'dead' and last_error ~ 'ECONNREFUSED|HTTP 422'`;
  const rows = `${length.toLocaleString('en')} rows`;
  await expectAccessible(page, 'several-causes');
  await page
    .getByRole('group', { name: 'Selected causes' })
    .getByRole('button', { name: `Replay ${rows}` })
    .click();
  await expect(page.getByRole('button', { name: `Request approval to replay ${rows}` })).toBeVisible();
});

test('the table that has outgrown its limit has partitions to drop', async ({ open }) => {
  const page = await signIn(open, 'operator', '/sources/tracking');
  await expect(page.getByRole('main')).toContainText('past its limit');
  await page.goto('/retention/tracking');
  await page.getByRole('button', { name: 'Purge by hand…' }).click();
  await page.getByLabel('Older than').fill('7d');
  await page.getByRole('button', { name: 'Start the dry run' }).click();
  await expect(page.getByRole('list', { name: 'Warnings' })).toContainText('5 partitions will be dropped');
});
