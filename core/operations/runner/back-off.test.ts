import { expect, test } from 'vitest';
import { startOperation } from '@/core/operations/start-operation';
import { loadOperation } from '@/core/operations/stored-operation';
import { approve, attachOrders } from '@/test/support/operations';
import { sentDaysAgo } from '@/test/support/orders';
import { newProgress } from './progress';
import { takeStep } from './take-step';

test('a purge that a full store cannot record says so, and rests ever longer between its tries', async () => {
  const app = await attachOrders();
  await app.orders.add(5, sentDaysAgo(9));
  const started = await startOperation(app.operator, {
    source: 'orders',
    kind: 'purge',
    select: { olderThan: '7d' },
  });
  const progress = newProgress();
  const step = async () => takeStep(app.system, await loadOperation(app.system, started.id), progress);
  await step();
  await approve(app, started);
  await step();
  await app.storeSql.unsafe(`
    create function no_room() returns trigger language plpgsql as $$ begin raise disk_full; end $$;
    create trigger no_room before insert on archive_chunks execute function no_room()`);

  for (const leastRestMs of [1000, 2000, 4000, 8000]) {
    const before = Date.now();
    await step();
    expect(progress.notBefore).toBeGreaterThanOrEqual(before + leastRestMs);
  }

  expect(await loadOperation(app.system, started.id)).toMatchObject({
    status: 'running',
    statusReason: expect.stringMatching(/store.*(full|space)/),
  });
  expect(await app.orders.statuses()).toEqual({ sent: 5 });
  await app.storeSql`drop function no_room cascade`;
  await step();
  expect(await app.orders.statuses()).toEqual({});
});
