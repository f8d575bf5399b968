import { expect, test } from 'vitest';
import { createContexts } from '@/test/support/context';
import { attachField } from '@/test/support/field';
import {
  approve,
  attachOrders,
  awaitOperation,
  dryRun,
  runOperation,
  skipsOf,
} from '@/test/support/operations';
import { ordersMapping } from '@/test/support/orders';

const giveUp = { kind: 'discard', select: { state: 'inFlight' } };
const claimed = { status: "'processing'", occurred_at: "now() - interval '2 hours'" };

test('a stuck claim is given up without being handed to the relay, a fresh one is left, and a restore undoes it', async () => {
  const { source, sql } = await attachField('give-up-in-flight');
  await sql`insert into "EmailOutbox" ("createdAt", "startedSendingAt") values (now() - interval '2h', now())`;
  const contexts = await createContexts({ orders: { ...source, writable: true } });
  const statuses = async () => (await sql`select status from "EmailOutbox" order by 1`.values()).flat();

  const operation = await runOperation(contexts, giveUp);
  expect(operation).toMatchObject({ status: 'completed', counts: { selected: 2, applied: 2 } });
  expect(operation.preview.leftOut).toEqual([{ label: expect.stringContaining('live'), count: 1 }]);
  expect(operation.preview.warnings).toMatchObject([{ code: 'maybe-sent' }]);
  expect(await statuses()).toEqual(['SENDING', 'SENT', 'SERVER_ERROR']);

  await runOperation(contexts, { kind: 'restore', select: { operation: operation.id } });
  expect(await statuses()).toEqual(['SENDING', 'SENDING', 'SENDING', 'SENT', 'SERVER_ERROR']);
});

test('a live lease is left out, and one that is renewed after the dry run is skipped', async () => {
  const contexts = await attachOrders({
    columns: { ...ordersMapping.columns, leaseUntil: 'next_attempt_at' },
  });
  const { orders } = contexts;
  await orders.add(2, { ...claimed, next_attempt_at: "now() - interval '1 hour'" });
  await orders.add(1, { ...claimed, next_attempt_at: "now() + interval '1 hour'" });
  const previewed = await dryRun(contexts, giveUp);
  expect(previewed.preview.leftOut).toEqual([{ label: expect.stringContaining('lease'), count: 1 }]);

  await orders.sql`update outbox set next_attempt_at = now() + interval '1 minute' where id = 2`;
  await awaitOperation(contexts, await approve(contexts, previewed), 'completed');
  expect(Object.values(await skipsOf(contexts, previewed))).toEqual([['2']]);
  expect(await orders.statuses()).toEqual({ discarded: 1, processing: 2 });
});

test('where rows do not show when they were claimed, the run waits, and skips those that were written meanwhile', async () => {
  const contexts = await attachOrders({ thresholds: { claimTimeout: '10m' } });
  const { orders } = contexts;
  await orders.add(2, claimed);
  const approved = await approve(contexts, await dryRun(contexts, giveUp));
  await awaitOperation(contexts, approved, ({ statusReason }) => !!statusReason?.includes('claimTimeout'));
  expect(await orders.statuses()).toEqual({ processing: 2 });

  await orders.sql`update outbox set attempt_count = 1 where id = 1`;
  contexts.advance(600_000);
  await awaitOperation(contexts, approved, 'completed');
  expect(await orders.sql`select id::int from outbox where status = 'discarded'`).toEqual([{ id: 2 }]);
});
