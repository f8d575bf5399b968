import { createTenants } from '@/test/support/groups';
import { createOrders, dead } from '@/test/support/orders';
import { expectAccessible } from './support/accessibility';
import { requestApproval } from './support/approval';
import { expect, phone, test } from './support/test';

const numbered = (start, count) =>
  Array.from({ length: count }, (_, n) => start + String(n + 1).padStart(2, '0'));
const slowly = { timeout: 180_000 };
const sampling = { budget: 1, interval: '2s' };

test('among 200 sources and a group, trouble is on the first screen and each member is within reach', async ({
  launch,
  open,
}) => {
  test.slow();
  const [fine, stuck, poisoned] = [
    await createOrders(),
    await createOrders({ thresholds: { stoppedAfter: '1s' } }),
    await createOrders(),
  ];
  await stuck.add(1200, { occurred_at: "now() - n * interval '7 seconds'" });
  await poisoned.add(340, dead);
  const tenants = await createTenants(numbered('t_', 80), { sampling, labels: { team: 'checkout' } });
  await tenants.add('t_07', 40, dead);
  await tenants.add('t_12', 3, dead);
  const services = numbered('service-', 200).map((name, n) => [
    name,
    {
      ...(n === 150 ? stuck : n % 25 === 9 ? poisoned : fine).source,
      // With equal budgets the group would get a 201st of the server's time, and take minutes to read its members.
      sampling: n === 150 ? sampling : { interval: '20s' },
      labels: { team: n % 2 ? 'billing' : 'checkout' },
    },
  ]);
  const app = await launch({ ...Object.fromEntries(services), tenants: tenants.source }, { serverBudget: 1 });
  const page = await open(app, 'approver', '/');
  const sources = page.getByRole('region', { name: 'Sources' });
  await expect(sources).toContainText('1 critical, 9 warning, 191 healthy', slowly);

  for (const source of ['service-10', 'service-35', 'service-60', 'service-85']) {
    await requestApproval(app, { source, kind: 'replay', select: { state: 'dead' } });
  }
  await expect(page.getByRole('region', { name: 'Needs attention' }).getByRole('link')).toHaveText([
    /^4 requests wait for your approval/,
  ]);
  await expect(sources.getByRole('listitem')).toHaveCount(10);
  await expect(sources.getByRole('button', { name: '191 healthy sources' })).toBeInViewport();
  await expect(page.getByRole('navigation', { name: 'Sources' }).getByRole('link')).toHaveCount(11);
  await expectAccessible(page, 'fleet');
  const small = await open(app, 'approver', '/', phone);
  await expect(small.getByRole('listitem', { name: 'service-151' })).toBeInViewport({ ratio: 1 });
  await small.close();

  await page.getByLabel('Filter by label').selectOption('team=checkout');
  await expect(sources).toContainText('1 critical, 5 warning, 95 healthy');
  await expectAccessible(page, 'fleet-by-label');
  await page.getByLabel('Filter by name').fill('TEN');
  await expect(page).toHaveURL(/name=TEN/);
  await page.reload();
  await expect(sources.getByRole('listitem')).toHaveText(
    [/tenants 80 members.*43 dead rows wait.*t_07.*t_12/],
    slowly,
  );
  await expect(sources).toContainText('The filter hides 9 sources in trouble');

  await sources.getByRole('link', { name: 'tenants', exact: true }).click();
  const map = page.getByRole('group', { name: /^Heat map/ });
  await expect(map.getByRole('link', { name: /: healthy$/ })).toHaveCount(78, slowly);
  await expectAccessible(page, 'group');
  await page.getByRole('group', { name: 'Show' }).getByRole('button', { name: 'Dead' }).click();
  await expect(page.getByRole('list', { name: 'Worst members' }).getByRole('listitem')).toHaveText([
    't_0740',
    't_123',
  ]);
  await expectAccessible(page, 'group-by-dead');
  await map.getByRole('link', { name: 't_06: dead 0' }).focus();
  await page.keyboard.press('ArrowRight');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('heading', { name: 'tenants.t_07' })).toBeVisible();

  await page.keyboard.press('Control+k');
  await page.keyboard.type('t_12 dead');
  await page.getByRole('option', { name: 'tenants.t_12: dead rows' }).click();
  await expect(page).toHaveURL(/tenants\.t_12\/messages/);
  await expect(page.getByRole('button', { name: 'Replay 3 rows' })).toBeVisible();

  // This page would go on asking for the table.
  await page.goto('about:blank');
  await tenants.sql`alter table t_12.outbox rename to away`;
  await page.goto('/sources/tenants/messages?state=dead');
  await expect(
    page.getByRole('status').filter({ hasText: 'Rows of some members may be missing' }),
  ).toContainText('t_12', slowly);
  await expect(page.getByRole('region', { name: 'Causes' })).toContainText(/at least 40.*in t_07/);
  await expectAccessible(page, 'group-messages');
});
