import { expect, test } from 'vitest';
import { approveRetention, attachOrders } from './support/operations';
import { runCommand, writeConfig } from './support/console-process';
import { sentDaysAgo } from './support/orders';

test('`purge run` runs an approved policy with no server, and its exit code says how it went', async () => {
  const app = await attachOrders({ retention: { keep: '7d', cron: null, mostRows: 5 } });
  const { add, statuses, source, sql } = app.orders;
  const { args } = await writeConfig({ orders: source }, { store: app.system.config.store });
  const purge = (...flags) => runCommand(['purge', 'run', 'orders', ...flags, ...args]);
  await add(3, sentDaysAgo(9));

  expect(await purge()).toMatchObject({
    code: 2,
    stdout: expect.stringContaining('The policy is not approved'),
  });
  await approveRetention(app);
  expect(await purge()).toMatchObject({ code: 0, stdout: 'Purged 3 of 3 sent rows.\n' });

  await sql`alter table outbox rename published_at to renamed`;
  expect(await purge()).toMatchObject({ code: 1, stdout: expect.stringContaining('published_at') });
  await sql`alter table outbox rename renamed to published_at`;

  await add(6, sentDaysAgo(9));
  const tooLarge = await purge('--json');
  expect([tooLarge.code, JSON.parse(tooLarge.stdout)]).toMatchObject([
    2,
    { outcome: 'needsPerson', operations: [{ status: 'awaitingApproval' }] },
  ]);
  expect(await statuses()).toEqual({ sent: 6 });
  expect(await runCommand(['purge', 'run', 'odrers', ...args])).toMatchObject({
    code: 1,
    stderr: 'There is no source named odrers.\n',
  });
});
