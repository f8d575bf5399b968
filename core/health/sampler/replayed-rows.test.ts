import { expect, test } from 'vitest';
import { watchSource } from '@/test/support/health';
import { runOperation } from '@/test/support/operations';
import { createOrders, ordersMapping } from '@/test/support/orders';

const { dueAt, ...withoutDueAt } = ordersMapping.columns;
// No relay runs here, so rows that came back a moment ago must not count as late. Rows from a day ago still would.
const patient = { stoppedAfter: '10m', behindAfter: '10m' };
const aDayAgo = "now() - interval '1 day'";

test.each([
  ['sets their due time', {}],
  ['has no due time to set', { columns: withoutDueAt, replay: { set: ["status = 'pending'"] } }],
  [
    'gives them new ids',
    { columns: withoutDueAt, replay: { move: { omit: ['id'], values: ["status = 'pending'"] } } },
  ],
])('a replay that %s leaves rows old by creation, and raises nothing', async (_, settings) => {
  const orders = await createOrders(settings);
  await orders.add(60, { status: "'dead'", occurred_at: aDayAgo });
  const watched = await watchSource(orders.source, patient);
  await runOperation(watched, {});
  await watched.next();
  const health = await watched.until(({ oldestAgeSeconds }) => oldestAgeSeconds.value >= 86_400);
  expect(health.dueAgeSeconds.value).toBeLessThan(300);
  expect(health.findings).toEqual([]);
});

test('replayed rows do not hide a row that was already waiting', async () => {
  const orders = await createOrders({ columns: withoutDueAt });
  await orders.add(60, { status: "'dead'", occurred_at: aDayAgo });
  await orders.add(1, { occurred_at: "now() - interval '1 hour'" });
  const watched = await watchSource(orders.source, patient);
  await watched.finding('overdue');
  await runOperation(watched, {});
  const { dueAgeSeconds, findings } = await watched.until(
    ({ oldestAgeSeconds }) => oldestAgeSeconds.value >= 86_400,
  );
  expect(Math.floor(dueAgeSeconds.value / 3600)).toBe(1);
  expect(findings[0].rows[0].id).toBe('61');
});
