import { createTenants } from '@/test/support/groups';
import { dead, sentDaysAgo } from '@/test/support/orders';
import { expectAccessible } from './support/accessibility';
import { approveElsewhere } from './support/approval';
import { expect, test } from './support/test';

const schemas = Array.from({ length: 14 }, (_, index) => `t_${index + 1}`);
const membersOf = (page) => page.getByRole('table', { name: 'Members' }).getByRole('row');

test("a group's dead rows are replayed with one approval, and its page tells of each member", async ({
  launch,
  open,
}) => {
  const tenants = await createTenants(schemas);
  for (const [index, schema] of schemas.entries()) await tenants.add(schema, index, dead);
  const app = await launch({ tenants: tenants.source });
  await tenants.sql`alter table t_2.outbox rename to away`;
  const page = await open(app, 'operator', '/sources/tenants/messages?state=dead');

  await page.getByRole('button', { name: /^Replay all/ }).click();
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('Replay 90 dead rows in tenants');
  await expect(page.getByText(/^1 member is left out, and will not be changed: t_2/)).toBeVisible();
  await expect(membersOf(page).nth(1)).toContainText('t_2Left out');
  await expect(membersOf(page).nth(2)).toHaveText('t_14Previewed13');
  await expectAccessible(page, 'group-operation-previewed');

  await page.getByLabel('Reason').fill('The broker is back');
  await page.getByLabel(/^Canary/).fill('0');
  await page.getByRole('button', { name: 'Request approval to replay 90 rows' }).click();
  await approveElsewhere(app, page);
  for (const schema of schemas.slice(2))
    await tenants.sql`update ${tenants.sql(schema)}.outbox set status = ${schema === 't_4' ? 'dead' : 'sent'}`;
  await expect(page.getByRole('status', { name: 'Result' })).toHaveText('Partly succeeded');
  await expect(membersOf(page).nth(1)).toHaveText('t_4Failed330');
  await page.getByRole('button', { name: 'Show 3 more members' }).click();
  await expect(membersOf(page)).toHaveCount(14);
  await expect(page.getByRole('list', { name: 'Outcomes' })).toContainText('Ids t_4:1, t_4:2, t_4:3');
  await expectAccessible(page, 'group-operation-receipt');

  await page.getByRole('link', { name: 't_4', exact: true }).click();
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('Replay 3 dead rows in tenants.t_4');
  await expect(page.getByRole('link', { name: 'an operation on its group' })).toBeVisible();
  await expectAccessible(page, 'group-operation-part');
});

test('a group has one retention policy, one list of holds and one archive', async ({ launch, open }) => {
  const tenants = await createTenants(['t_1', 't_2'], { retention: { keep: '7d', cron: '* * * * * *' } });
  for (const schema of ['t_1', 't_2'])
    await tenants.add(schema, 3, { ...sentDaysAgo(10), aggregate_id: "'order-' || n" });
  const app = await launch({ tenants: tenants.source });
  await app.call('approver', 'POST', '/sources/tenants/holds', { aggregate: 'order-1', reason: 'A dispute' });
  const page = await open(app, 'approver', '/retention');
  await expect(page.getByRole('table', { name: 'Policies' }).getByRole('link')).toHaveText(['tenants']);
  await page.getByRole('table', { name: 'Policies' }).getByRole('link').click();

  await page.getByRole('button', { name: /^Approve/ }).click();
  await page
    .getByRole('dialog')
    .getByRole('button', { name: /^Approve/ })
    .click();
  await expect(page.getByRole('region', { name: 'Archives' })).toContainText('Purge 4 sent rows');
  expect([await tenants.statuses('t_1'), await tenants.statuses('t_2')]).toEqual([{ sent: 1 }, { sent: 1 }]);
  await expectAccessible(page, 'group-retention');
});
