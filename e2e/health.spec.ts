import { quickSampling } from '@/test/support/health';
import { createOrders } from '@/test/support/orders';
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
