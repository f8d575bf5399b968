import { expect, test } from 'vitest';
import { watchSource } from '@/test/support/health';
import { textOf } from '@/test/support/operations';
import { createOrders, dead } from '@/test/support/orders';
import { getMetrics } from './get-metrics';

test('metrics are the stored readings, and a figure that is unknown is absent', async () => {
  const orders = await createOrders();
  await orders.add(3);
  await orders.add(2, dead);
  const app = await watchSource(orders.source);
  const metrics = async () => textOf(await getMetrics(app.viewer, {}));

  await expect.poll(metrics).toContain('outbox_dead_messages{source="orders"} 2\n');
  expect(await metrics()).toContain('outbox_backlog_messages{source="orders"} 3\n');
  expect(await metrics()).toMatch(/^outbox_oldest_age_seconds\{source="orders"\} \d/m);

  await orders.sql`drop table outbox`;
  await expect.poll(metrics).toContain('outbox_source_up{source="orders"} 0\n');
  expect(await metrics()).not.toMatch(/outbox_(backlog_messages|dead_messages|oldest_age_seconds)/);
});
