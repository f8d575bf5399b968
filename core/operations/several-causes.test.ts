import { expect, test } from 'vitest';
import { listCauses } from '@/core/triage/list-causes';
import { approve, attachOrders, awaitOperation, dryRun } from '@/test/support/operations';
import { dead } from '@/test/support/orders';

test('one operation takes several causes, and skips a row whose cause is another by then', async () => {
  const contexts = await attachOrders();
  const { orders } = contexts;
  for (const error of ['broker is down', 'token has expired', 'schema is wrong'])
    await orders.add(2, { attempt_count: 1, last_error: `'${error}'` });
  const { items } = await listCauses(contexts.viewer, { name: 'orders', state: 'retrying' });
  const causes = items.filter(({ template }) => !template.includes('schema')).map(({ id }) => id);

  const previewed = await dryRun(contexts, { kind: 'discard', select: { state: 'retrying', causes } });
  await orders.sql`update outbox set last_error = case id when 1 then 'schema is wrong' else 'token has expired' end where id <= 2`;
  const { counts } = await awaitOperation(contexts, await approve(contexts, previewed), 'completed');
  expect(counts).toMatchObject({ selected: 4, applied: 3, skipped: 1 });
  expect(await orders.statuses()).toEqual({ discarded: 3, pending: 3 });
  await expect(dryRun(contexts, { select: { causes, cause: causes[0] } })).rejects.toThrow('not both');
});

test('small discards are waived by a rule of their own, with an allowance of their own', async () => {
  const contexts = await attachOrders({ approval: { waiveUpTo: 2, waiveDiscardsUpTo: 3 } });
  await contexts.orders.add(9, dead);
  const approvalsFor = async (kind, ids) =>
    (await approve(contexts, await dryRun(contexts, { kind, select: { ids } }))).approvalsNeeded;
  expect(await approvalsFor('replay', ['1', '2'])).toBe(0);
  expect(await approvalsFor('discard', ['3', '4'])).toBe(0);
  expect(await approvalsFor('discard', ['5', '6'])).toBe(1);
  expect(await approvalsFor('discard', ['7'])).toBe(0);
  expect(await approvalsFor('replay', ['8'])).toBe(1);
});
