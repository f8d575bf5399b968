import { expect, test } from 'vitest';
import { cancelOperation } from '@/core/operations/decisions/cancel-operation';
import { createContexts } from '@/test/support/context';
import { approve, awaitOperation, dryRun } from '@/test/support/operations';
import { createOrders, dead, ordersMapping } from '@/test/support/orders';

const source = 'tenants';

async function withShards() {
  const [eu, us] = [await createOrders(), await createOrders()];
  for (const shard of [eu, us]) await shard.add(3, dead);
  const contexts = await createContexts({
    tenants: { ...ordersMapping, members: { urls: { eu: eu.url, us: us.url } } },
  });
  async function setUp(isUp) {
    await us.sql`alter database ${us.sql(eu.name)} allow_connections ${us.sql.unsafe(String(isUp))}`;
    await us.sql`select pg_terminate_backend(pid) from pg_stat_activity where datname = ${eu.name} and application_name = 'outbox-console'`;
  }
  return { ...contexts, eu, us, setUp };
}

test('a member that is down waits without stopping the others, or the canary', async () => {
  const contexts = await withShards();
  const { eu, us } = contexts;
  const previewed = await dryRun(contexts, { source });
  await contexts.setUp(false);
  await approve(contexts, previewed, { canary: 2 });
  await expect.poll(us.statuses).toEqual({ pending: 2, dead: 1 });
  await us.sql`update outbox set status = 'sent' where status = 'pending'`;
  const waiting = await awaitOperation(
    contexts,
    previewed,
    ({ members, counts, statusReason }) =>
      members[1].status === 'completed' &&
      counts.applied === 3 &&
      /^eu: Waiting to try again/.test(statusReason),
  );
  expect(waiting).toMatchObject({ status: 'running', counts: { selected: 6, applied: 3 } });

  await contexts.setUp(true);
  expect(await awaitOperation(contexts, previewed, 'completed')).toMatchObject({ counts: { applied: 6 } });
  expect(await eu.statuses()).toEqual({ pending: 3 });
});

test('a member that stays down can be given up, and the run then does not count as a success', async () => {
  const contexts = await withShards();
  const previewed = await dryRun(contexts, { source, kind: 'discard', select: { ids: ['eu:1', 'us:1'] } });
  await contexts.setUp(false);
  await approve(contexts, previewed);
  await awaitOperation(contexts, previewed, ({ counts }) => counts.applied === 1);
  await cancelOperation(contexts.operator, { id: previewed.members[0].id });
  expect(await awaitOperation(contexts, previewed, 'cancelled')).toMatchObject({
    result: 'partial',
    notRun: 1,
    statusReason: 'It did not finish in eu. Cancelled by operator@example.com.',
  });
});

test('a member that is down for the dry run is left out of the approval, and named', async () => {
  const contexts = await withShards();
  await contexts.setUp(false);
  const previewed = await dryRun(contexts, { source });
  expect(previewed.members).toMatchObject([{ member: 'eu', isLeftOut: true }, { isLeftOut: false }]);
  expect(previewed.preview.warnings[0]).toMatchObject({
    code: 'members-left-out',
    message: expect.stringContaining(': eu.'),
  });
  await contexts.setUp(true);
  await approve(contexts, previewed);
  expect(await awaitOperation(contexts, previewed, 'completed')).toMatchObject({
    counts: { selected: 3, applied: 3 },
  });
  expect(await contexts.eu.statuses()).toEqual({ dead: 3 });
});
