import { createOrders } from '@/test/support/orders';
import { expectAccessible } from './support/accessibility';
import { expect, test } from './support/test';

test('the doctor shows a missing grant, and passes once it has been run', async ({ launch, open }) => {
  const orders = await createOrders({
    discard: undefined,
    assumptions: ['<b>Times</b> are taken to be UTC.'],
  });
  await orders.add(2, { status: "'on hold'" });
  const app = await launch({
    'orders-é': { ...orders.source, url: await orders.roleUrl('select on outbox') },
  });
  const page = await open(app, 'viewer', '/sources/orders-é/doctor');

  const toMend = page.getByRole('region', { name: 'To mend' });
  await expect(page.getByText('1 error, 4 warnings')).toBeVisible();
  await expect(toMend).toContainText("Seen: status = 'on hold'");
  await expect(page.getByRole('region', { name: 'Worth knowing' })).toContainText(
    '<b>Times</b> are taken to be UTC.',
  );
  await expectAccessible(page, 'doctor');

  for (const statement of await toMend.getByRole('group', { name: 'SQL' }).allTextContents())
    await orders.sql.unsafe(statement);
  await orders.sql`delete from outbox`;
  await page.getByRole('button', { name: 'Check again' }).click();
  await expect(page.getByText('No problems')).toBeVisible();
  await expect(toMend).toBeHidden();
});
