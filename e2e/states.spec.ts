import { createOrders } from '@/test/support/orders';
import { expectAccessible } from './support/accessibility';
import { expect, test } from './support/test';

test('empty, no match, unavailable, failed and stale each look different', async ({ launch, open }) => {
  const orders = await createOrders({ writable: false });
  await orders.add(3, { status: "'dead'", last_error: "'HTTP 503'" });
  const app = await launch({ orders: { ...orders.source, url: await orders.roleUrl('select on outbox') } });
  const expectedErrors = /status of 404.*api\/v1\/operations\/|ERR_INTERNET_DISCONNECTED/;
  const page = await open(app, 'operator', '/sources/orders/messages?state=dead', { expectedErrors });
  const main = page.getByRole('main');

  const replay = main.getByRole('button', { name: 'Replay 3 rows' }).first();
  await expect(replay).toBeDisabled();
  await replay.locator('..').getByRole('button', { name: 'Why is this unavailable?' }).click();
  await expect(page.getByRole('group', { name: 'YAML' })).toHaveText('writable: true');
  await expect(page.getByRole('group', { name: 'GRANT' })).toContainText(/grant update/i);
  await expectAccessible(page, 'unavailable');

  await page.goto(`/operations/${crypto.randomUUID()}`);
  await expect(main.getByRole('alert')).toContainText('This could not be loaded');

  await page.goto('/operations?kind=purge');
  await expect(main).toContainText('No operations match this filter');
  await main.getByRole('button', { name: 'Clear the filter' }).click();
  await expect(main).toContainText('No operations yet');

  await page.context().setOffline(true);
  await expect(main.getByRole('status')).toContainText(/Out of date.*The console cannot be reached/);
  await expect(main).toContainText('No operations yet');
  await expectAccessible(page, 'stale');
  await page.context().setOffline(false);
  await expect(main).not.toContainText('Out of date');
});

test('a screen that fails says so, and a reload brings it back', async ({ launch, open }) => {
  const app = await launch({ orders: (await createOrders()).source });
  const page = await open(app, 'viewer', '/runbook', { expectedErrors: /TypeError/ });
  const isList = ({ pathname, search }) => pathname === '/api/v1/operations' && !search.includes('attention');
  await page.route(isList, (route) => route.fulfill({ json: { items: [null] } }));
  await page.goto('/operations');
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('This screen failed');
  await expectAccessible(page, 'screen-error');
  await page.unrouteAll();
  await page.getByRole('button', { name: 'Reload' }).click();
  await expect(page.getByRole('main')).toContainText('No operations yet');
});
