import { createDatabase } from '@/test/support/database';
import { tablesIn, yearly, yearlySchema } from '@/test/support/partitions';
import { expectAccessible } from './support/accessibility';
import { expectAwaitingApproval } from './support/approval';
import { expect, phone, test } from './support/test';

test('a purge drops one partition, says why it kept the other, and gives the bytes freed', async ({
  launch,
  open,
}) => {
  const { url, sql } = await createDatabase(
    `${yearlySchema({ rows: 2000 })} update events set done = false where id = 20210007`,
  );
  const app = await launch({ events: { url, ...yearly } });
  const page = await open(app, 'operator', '/retention/events');

  await page.getByRole('button', { name: 'Purge by hand…' }).click();
  await page.getByLabel('Older than').fill('30 days');
  await page.getByRole('button', { name: 'Start the dry run' }).click();
  const partitions = page.getByRole('region', { name: 'Partitions' });
  await expect(partitions.getByRole('listitem')).toHaveText([
    /y2020To be dropped2,000 rows/,
    /y2021Row by row.*not a sent row of this source \(1\)/,
  ]);
  await page.getByLabel('Reason').fill('The disk is filling');
  await page.getByLabel('Type events to confirm').fill('events');
  await page.getByRole('button', { name: 'Request approval to purge 3,999 rows' }).click();
  await expectAwaitingApproval(page);

  const approver = await open(app, 'approver', new URL(page.url()).pathname, phone);
  await expect(approver.getByRole('list', { name: 'Warnings' })).toContainText('1 partition will be dropped');
  await expectAccessible(approver, 'partitions-approval');
  await approver.getByRole('button', { name: /^Approve/ }).click();

  await expect(page.getByRole('status', { name: 'Result' })).toHaveText('Succeeded');
  await expect(partitions).toContainText(/[1-9]\d* kB freed/);
  await expect(page.getByRole('region', { name: 'History' })).toContainText('Dropped a partition');
  await expectAccessible(page, 'partitions-receipt');
  expect(await tablesIn(sql)).toEqual(['later', 'y2021']);
});
