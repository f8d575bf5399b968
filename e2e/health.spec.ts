import { quickSampling } from '@/test/support/health';
import { createOrders, ordersMapping } from '@/test/support/orders';
import { freePort } from '@/test/support/server';
import { expectAccessible } from './support/accessibility';
import { expect, test } from './support/test';

test('from the overview to a finding, its runbook section and its recovery', async ({ launch, open }) => {
  const assumptions = ['A lone `failed` is <b>dead</b>.'];
  const [stuck, poisoned, fine] = await Promise.all([
    createOrders({ ...quickSampling, thresholds: { stoppedAfter: '2s' }, assumptions }),
    createOrders(quickSampling),
    createOrders(quickSampling),
  ]);
  await stuck.add(1200, {
    occurred_at: "now() - n * interval '7 seconds'",
    event_type: "case when n % 4 = 0 then '<i>OrderShipped</i>' else 'OrderPaid' end",
  });
  await poisoned.add(3400, { status: "'dead'" });
  const down = { ...fine.source, url: `postgres://nobody@127.0.0.1:${await freePort()}/none` };
  const app = await launch({ fine: fine.source, poisoned: poisoned.source, bestände: stuck.source, down });
  const page = await open(app, 'operator', '/');

  const sources = page.getByRole('region', { name: 'Sources' }).getByRole('listitem');
  await expect(sources).toContainText([
    /bestände.*The relay has stopped.*Backlog1,200.*Oldest2h 20m/,
    /down.*ECONNREFUSED.*Backlogunknown/,
    /poisoned.*3,400 dead rows wait/,
    /fine.*Nothing is waiting/,
  ]);
  await expect(page.getByRole('link', { name: '3,400 dead rows in poisoned' })).toHaveAttribute(
    'href',
    '/sources/poisoned/messages?state=dead',
  );
  await expectAccessible(page, 'overview');

  await sources.getByRole('link', { name: 'bestände' }).click();
  const findings = page.getByRole('region', { name: 'Findings' });
  await expect(findings).toContainText('Start the relay');
  await expect(findings.getByRole('link', { name: '1200', exact: true })).toBeVisible();
  await expect(page.getByRole('region', { name: 'Assumptions' })).toContainText(
    'A lone failed is <b>dead</b>.',
  );
  await expect(page.getByRole('region', { name: 'Backlog by type' })).toContainText('<i>OrderShipped</i>300');
  await expect(page.getByRole('figure', { name: 'Backlog over time' })).toContainText('Highest: 1,200');
  await expectAccessible(page, 'source');

  await findings.getByRole('link', { name: 'Runbook for relay-stopped' }).click();
  await expect(page.getByRole('heading', { name: 'relay-stopped' })).toBeInViewport();
  await expectAccessible(page, 'runbook');
  await page.goBack();

  await stuck.add(1, { occurred_at: "'epoch'" });
  await stuck.add(1, { occurred_at: "'infinity'" });
  await page.getByRole('button', { name: '30d' }).click();
  await expect(page).toHaveURL(/range=30d/);
  const ages = page.getByRole('figure', { name: 'Oldest age over time' });
  await expect(ages).toContainText(/Highest: \d\dy/);
  await ages.locator('canvas').hover({ force: true });
  await expect(ages).toContainText(/created–.*\d\d:\d\d:\d\d/);

  await stuck.sql`update outbox set status = 'sent', published_at = now() where isfinite(occurred_at)`;
  await stuck.sql`delete from outbox where status = 'pending'`;
  await page.getByRole('button', { name: 'Read now' }).click();
  await expect(page.getByText('Nothing is waiting.')).toBeVisible();
  await expect(findings).toBeHidden();
});

test('a finding gives the YAML that mends the mapping, and another lets a stuck claim be given up', async ({
  launch,
  open,
}) => {
  const orders = await createOrders({
    ...quickSampling,
    columns: { ...ordersMapping.columns, leaseUntil: 'next_attempt_at' },
    states: { ...ordersMapping.states, pending: "status in ('pending', 'failed')" },
  });
  const lately = "now() - interval '1 minute'";
  await orders.add(3, { status: "'failed'", occurred_at: "now() - interval '30 days'", attempt_count: 5 });
  await orders.add(2, { status: "'processing'", occurred_at: lately, next_attempt_at: lately });
  await orders.add(5, { status: "'sent'", published_at: 'now()' });
  const page = await open(await launch({ orders: orders.source }), 'operator', '/sources/orders');

  const findings = page.getByRole('region', { name: 'Findings' });
  await expect(findings).toContainText('3 rows have been passed over');
  await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
  await findings.getByRole('button', { name: 'Copy YAML' }).click();
  expect(await page.evaluate(() => navigator.clipboard.readText())).toMatch(
    /^states:\n {2}pending: status = 'pending'\n.*dead: status in \('dead', 'failed'\)/s,
  );
  await expect(findings.getByRole('button', { name: 'Release 2 rows' })).toBeVisible();
  await expectAccessible(page, 'mapping-findings');

  await findings.getByRole('button', { name: 'Give up 2 rows' }).click();
  await expect(page.getByRole('list', { name: 'Warnings' })).toContainText('not handed to the relay again');
  await expectAccessible(page, 'give-up');
});
