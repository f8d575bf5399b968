import { expect, test } from 'vitest';
import { runDoctor } from '@/core/doctor/run-doctor';
import { takeQuickGroupReading } from '@/core/health/quick-reading';
import { getReconciliation } from '@/core/reconciliation/get-reconciliation';
import { listUnconsumed } from '@/core/reconciliation/list-unconsumed';
import { runReconciliation } from '@/core/reconciliation/run-reconciliation';
import { runCommand, writeConfig } from '@/test/support/console-process';
import { createContexts } from '@/test/support/context';
import { createTenants } from '@/test/support/groups';
import { dead, sentDaysAgo } from '@/test/support/orders';

test('status and the doctor read every member, and say once what members have in common', async () => {
  const tenants = await createTenants(['t_1', 't_2', 't_3', 't_4']);
  const app = await createContexts({ tenants: tenants.source });
  await tenants.add('t_1', 2, dead);
  await tenants.add('t_2', 3, dead);
  for (const schema of ['t_3', 't_4'])
    await tenants.sql.unsafe(`alter table ${schema}.outbox rename to away`);

  expect(await takeQuickGroupReading(app.system.groups.get('tenants'))).toMatchObject({
    dead: { value: 5, quality: 'atLeast' },
    members: { count: 4, unread: 2 },
  });
  const { checks } = await runDoctor(app.viewer, { name: 'tenants' });
  expect(checks.filter(({ severity }) => severity === 'error')).toMatchObject([
    { message: expect.stringMatching(/^t_3: .* Also in t_4\.$/) },
  ]);
});

test('the doctor fails a pattern that matches nothing', async () => {
  const { source } = await createTenants(['other']);
  const app = await createContexts({ tenants: source });
  expect((await runDoctor(app.viewer, { name: 'tenants' })).checks).toMatchObject([
    { code: 'members', severity: 'error' },
  ]);
});

test("inboxes and checks are merged, each read in its member's schema", async () => {
  const tenants = await createTenants(['t_1', 't_2', 't_3'], {
    inboxes: { mail: { table: 'inbox', messageId: 'message_id', grace: '1s' } },
    checks: { dead: { sql: "select id from outbox where status = 'dead'" } },
  });
  for (const schema of ['t_1', 't_2']) {
    await tenants.sql.unsafe(`create table ${schema}.inbox (message_id uuid primary key)`);
    await tenants.add(schema, 2, sentDaysAgo(0.01));
  }
  await tenants.add('t_3', 1, sentDaysAgo(0.01));
  await tenants.add('t_2', 1, dead);
  const app = await createContexts({ tenants: tenants.source });
  app.run(runReconciliation);
  await expect
    .poll(() => getReconciliation(app.viewer, { name: 'tenants' }))
    .toMatchObject({
      inboxes: [{ unconsumed: { value: 4, quality: 'atLeast' }, problem: expect.stringMatching(/^t_3: /) }],
      checks: [
        { violations: { value: 1, quality: 'exact' }, columns: ['member', 'id'], rows: [['t_2', '3']] },
      ],
    });
  const list = (cursor) => listUnconsumed(app.viewer, { name: 'tenants', inbox: 'mail', limit: 3, cursor });
  const first = await list();
  const items = [...first.items, ...(await list(first.nextCursor)).items];
  expect(items.map(({ id }) => id).sort()).toEqual(['t_1:1', 't_1:2', 't_2:1', 't_2:2']);
});

test('the commands print a group once, and the doctor fails for one broken member', async () => {
  const tenants = await createTenants(['t_1', 't_2', 't_3']);
  await tenants.add('t_2', 3, dead);
  await tenants.sql`alter table t_3.outbox drop column status`;
  const { args } = await writeConfig({ tenants: tenants.source });
  const status = await runCommand(['status', ...args]);
  expect(status.stdout.match(/^\S.*/gm)).toEqual(['tenants: critical']);
  expect(status.stdout).toMatch(/dead at least 3\n {2}3 members, .*worst: t_3, t_2/);
  const doctor = await runCommand(['doctor', ...args]);
  expect(doctor).toMatchObject({ code: 1, stdout: expect.stringMatching(/^tenants: .*error.*t_3: /s) });
});
