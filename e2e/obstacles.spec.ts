import { createOrders, dead, sentDaysAgo } from '@/test/support/orders';
import { expectAccessible } from './support/accessibility';
import { approveElsewhere, expectAwaitingApproval } from './support/approval';
import { expect, test } from './support/test';

test('a restore names its missing grant and a lock, and then shows on the purge that it undid', async ({
  launch,
  open,
}) => {
  const orders = await createOrders();
  await orders.add(3, sentDaysAgo(9));
  const app = await launch({
    orders: { ...orders.source, url: await orders.roleUrl('select, delete on outbox') },
  });
  const page = await open(app, 'operator', '/retention/orders', { expectedErrors: /status of 504/ });
  const undo = page.getByRole('region', { name: 'Undo' });
  await page.getByRole('button', { name: 'Purge by hand…' }).click();
  await page.getByLabel('Older than').fill('7d');
  await page.getByRole('button', { name: 'Start the dry run' }).click();
  await page.getByLabel('Reason').fill('Tidying');
  await page.getByLabel('Type orders to confirm').fill('orders');
  await page.keyboard.press('Enter');
  await approveElsewhere(app, page);

  await undo.getByRole('button', { name: 'Restore these rows' }).click();
  const grants = page.getByRole('group', { name: 'Grants' });
  await expect(grants).toHaveText(/^GRANT INSERT ON public.outbox TO \w+;$/);
  await expectAccessible(page, 'operation-missing-grant');
  await orders.sql.unsafe(await grants.textContent());

  await orders.sql.begin(async (migration) => {
    await migration`lock table outbox`;
    await page.getByLabel('Reason').fill('Purged too soon');
    await page.keyboard.press('Enter');
    await expect(page.getByRole('region', { name: 'Approval' }).getByRole('alert')).toContainText(
      /The comparison with the dry run could not be loaded.*Another transaction holds a lock/,
    );
    await expectAccessible(page, 'operation-locked');
  });
  await approveElsewhere(app, page);
  await expect(page.getByRole('heading', { name: 'Warnings at the time of the dry run' })).toBeVisible();

  await page.getByRole('link', { name: 'The operation that this undoes' }).click();
  await expect(undo.getByRole('listitem')).toContainText(/Restore 3 rows.*Completed/);
  await expect(undo.getByRole('button', { name: 'Restore these rows' })).toBeHidden();
  await expectAccessible(page, 'operation-undone');
  expect(await orders.statuses()).toEqual({ sent: 3 });
});

test('a replay with no limit on its pace says that it holds back for the relay', async ({
  launch,
  open,
  relay,
}) => {
  const orders = await createOrders();
  await orders.add(5000, dead);
  // The run must outlast the test, however fast the machine is.
  await orders.sql.unsafe(`
    create function slowly() returns trigger language plpgsql as 'begin perform pg_sleep(0.005); return new; end';
    create trigger slowly before update on outbox for each row when (old.status = 'dead') execute function slowly()`);
  const [app] = await Promise.all([launch({ orders: orders.source }), relay(orders)]);
  const { id } = await app.call('admin', 'POST', '/operations', { source: 'orders', kind: 'replay' });
  const page = await open(app, 'admin', `/operations/${id}`);
  await page.getByLabel('Reason').fill('The broker is back');
  await page.getByLabel('Canary rows').fill('0');
  await page.getByLabel('Rows a second').fill('');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('region', { name: 'Dry run' })).toContainText(
    'Rough, until a run has been timed',
  );

  await expectAwaitingApproval(page);
  await app.call('admin', 'POST', `/operations/${id}/break-glass`, { reason: 'Nobody answers' });
  await expect(page.getByRole('region', { name: 'Progress' })).toContainText(
    /Holding back.*because .+ about [\d,]+ rows? a second/,
  );
  await expectAccessible(page, 'operation-holding-back');
});
