import { expect, test } from 'vitest';
import { runDoctor } from '@/core/doctor/run-doctor';
import { attachOrders, dryRun } from '@/test/support/operations';
import { dead, sentDaysAgo } from '@/test/support/orders';

test('a purge by age warns of times from 1970, in a sweep and in a frozen set, and so does the doctor', async () => {
  const contexts = await attachOrders();
  const { orders } = contexts;
  const warningOf = async (state) => {
    const { preview } = await dryRun(contexts, { kind: 'purge', select: { state, olderThan: '90d' } });
    return preview.warnings.find(({ code }) => code === 'times-from-1970');
  };
  const times = async () =>
    (await runDoctor(contexts.admin, { name: 'orders' })).checks.filter(({ code }) => code === 'times');

  await orders.add(5, sentDaysAgo(100));
  await orders.add(5, { ...dead, occurred_at: "now() - interval '100 days'" });
  await orders.add(1, { published_at: "'epoch'" });
  expect([await warningOf('sent'), await warningOf('dead')]).toEqual([undefined, undefined]);
  expect(await times()).toMatchObject([{ severity: 'ok' }]);

  await orders.add(2, { status: "'sent'", published_at: "'epoch'" });
  await orders.add(3, { ...dead, occurred_at: "'epoch'" });
  await orders.add(1, { ...dead, occurred_at: "'0001-01-01'" });
  expect(await warningOf('sent')).toMatchObject({ count: 2, message: expect.stringContaining('1970') });
  expect(await warningOf('dead')).toMatchObject({ count: 4 });
  expect(await times()).toMatchObject([
    { severity: 'warning', message: expect.stringMatching(/createdAt.* 1970s in 4 rows/) },
    { severity: 'warning', message: expect.stringMatching(/finishedAt.* 1970s in 2 rows/) },
  ]);
});
