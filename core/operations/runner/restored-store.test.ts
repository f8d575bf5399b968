import { expect, test } from 'vitest';
import { leaseOf } from '@/core/operations/batches/step';
import { paceOperation } from '@/core/operations/decisions/pace-operation';
import { pauseOperation } from '@/core/operations/decisions/pause-operation';
import { resumeOperation } from '@/core/operations/decisions/resume-operation';
import { dumpDatabase } from '@/test/support/dump';
import { approve, attachOrders, awaitOperation, dryRun } from '@/test/support/operations';

test('"Retry now" does not change a row again after the store is restored, though the row matches again', async () => {
  const app = await attachOrders();
  await app.orders.add(10, { attempt_count: 3 });
  const { id } = await approve(app, await dryRun(app, { select: { state: 'retrying' } }), {
    rowsPerSecond: 0.001,
  });
  const applied = (rows) => awaitOperation(app, { id }, ({ counts }) => counts.applied === rows);
  await applied(1);
  await pauseOperation(app.operator, { id });
  // A runner that has not yet seen the pause would keep its pace, and wait 1,000 seconds for the next row.
  await expect.poll(() => app.storeSql`select from leases where name = ${leaseOf(id)}`).toHaveLength(0);
  const restore = await dumpDatabase(app.system.config.store);
  await resumeOperation(app.operator, { id });
  await applied(2);
  await app.orders.sql`update outbox set attempt_count = 1 where attempt_count = 0`;

  await restore();

  await expect
    .poll(() => awaitOperation(app, { id }, ({ stop }) => stop === 'storeRestored').catch(() => undefined))
    .toMatchObject({ status: 'paused', counts: { applied: 1, unknown: 1 } });
  await paceOperation(app.approver, { id, rowsPerSecond: null });
  await resumeOperation(app.operator, { id });
  expect((await awaitOperation(app, { id }, 'completed')).counts).toMatchObject({ applied: 9, unknown: 1 });
  expect(await app.orders.sql`select from outbox where attempt_count = 1`).toHaveLength(2);
});
