import { expect, test } from 'vitest';
import { runSamplers } from '@/core/health/run-samplers';
import { submitOperation } from '@/core/operations/decisions/submit-operation';
import { getOperation } from '@/core/operations/get-operation';
import { runOperations } from '@/core/operations/runner/run-operations';
import { startOperation } from '@/core/operations/start-operation';
import { createContexts } from '@/test/support/context';
import { createTenants } from '@/test/support/groups';
import { quickSampling } from '@/test/support/health';
import { createOrders, dead } from '@/test/support/orders';
import { startReceiver } from '@/test/support/receiver';
import { listAlerts } from './list-alerts';
import { runAlerts } from './run-alerts';
import { startSilence } from './start-silence';

const secret = `whsec_${Buffer.alloc(24, 7).toString('base64')}`;
const noDefaults = { 'critical-finding': false, 'warning-finding': false, dead: false };

async function watch(sources, rules, routes = { all: {} }) {
  const hooks = {};
  const receivers = {};
  for (const [name, route] of Object.entries(routes)) {
    hooks[name] = await startReceiver();
    receivers[name] = { webhook: { url: hooks[name].url, secret }, ...route };
  }
  const app = await createContexts(sources, { alerts: { receivers, rules: { ...noDefaults, ...rules } } });
  app.run(runSamplers);
  app.run(runAlerts);
  const heard = (name = 'all') =>
    hooks[name]
      .bodies()
      .map(({ type, data }) => `${type} ${data.source}`)
      .sort();
  return { ...app, hooks, heard, alerts: async () => (await listAlerts(app.viewer, {})).items };
}

test('a group raises one alert, which names its worst members', async () => {
  const tenants = await createTenants(['t_1', 't_2', 't_3'], quickSampling);
  await tenants.add('t_1', 2, dead);
  await tenants.add('t_3', 5, dead);
  const app = await watch({ tenants: tenants.source }, { dead: { dead: 6, for: '0s' } });
  await expect.poll(() => app.heard()).toEqual(['alert.firing tenants']);
  expect(app.hooks.all.bodies()[0].data).toMatchObject({
    message: 'Dead rows have reached 7. Worst members: t_3 (5) and t_1 (2).',
    members: ['t_3', 't_1'],
  });
  const silence = { for: '1h', reason: 'Known' };
  await expect(startSilence(app.operator, { name: 'tenants.t_1', ...silence })).rejects.toThrow(
    'Silence its group',
  );
  await startSilence(app.operator, { name: 'tenants', ...silence });
  expect(await app.alerts()).toMatchObject([{ source: 'tenants', status: 'silenced' }]);
});

test("a finding's alert lasts until each member that had it shows that it is over, whatever the others do", async () => {
  const tenants = await createTenants(['t_1', 't_2', 't_3'], quickSampling);
  for (const schema of ['t_1', 't_2'])
    await tenants.add(schema, 1, { occurred_at: "now() - interval '2 hours'" });
  const app = await watch(
    { tenants: tenants.source },
    {
      old: { findings: ['overdue'], for: '0s' },
      down: { findings: ['unreachable'], for: '0s' },
      'oldest-age': false,
    },
  );
  const rules = async () => (await app.alerts()).map(({ rule }) => rule).sort();
  await expect
    .poll(app.alerts)
    .toMatchObject([{ message: expect.stringMatching(/^t_.: .* Also in t_.\.$/) }]);

  await tenants.sql.unsafe(
    'alter table t_2.outbox rename to away; alter table t_3.outbox rename to away; delete from t_1.outbox',
  );
  await expect
    .poll(async () => (await app.alerts()).find(({ rule }) => rule === 'down')?.message)
    .toContain('Also in');
  expect(await rules()).toEqual(['down', 'old']);

  await tenants.sql.unsafe('delete from t_2.away; alter table t_2.away rename to outbox');
  await expect.poll(rules).toEqual(['down']);
});

test('labels narrow rules and receivers', async () => {
  const tenants = await createTenants(['t_1'], { ...quickSampling, labels: { team: 'checkout', tier: 1 } });
  const orders = await createOrders({ ...quickSampling, labels: { team: 'billing', tier: 2 } });
  await tenants.add('t_1', 1, dead);
  await orders.add(1, dead);
  const app = await watch(
    { tenants: tenants.source, orders: orders.source, unlabelled: { ...orders.source, labels: {} } },
    { dead: { dead: 0, for: '0s', labels: { tier: [1, 2] } } },
    {
      all: {},
      checkout: { labels: { team: 'checkout' } },
      nobody: { labels: { team: 'checkout', tier: 2 } },
    },
  );
  await expect.poll(() => app.heard()).toEqual(['alert.firing orders', 'alert.firing tenants']);
  await tenants.sql`delete from t_1.outbox`;
  await expect.poll(() => app.heard('checkout')).toEqual(['alert.firing tenants', 'alert.resolved tenants']);
  expect(app.hooks.checkout.bodies()[0].data.labels).toEqual({ team: 'checkout', tier: '1' });
  expect(app.heard('nobody')).toEqual([]);
  expect((await listAlerts(app.viewer, {})).receivers.at(-1).problem).toContain('No source has its labels');
});

test("a member's request goes to the receivers of its group", async () => {
  const tenants = await createTenants(['t_1'], { labels: { team: 'checkout' } });
  await tenants.add('t_1', 200, dead);
  const app = await watch(
    { tenants: tenants.source },
    {},
    { all: { sources: ['tenants'], labels: { team: 'checkout' } } },
  );
  app.run(runOperations);
  const { id } = await startOperation(app.operator, {
    source: 'tenants.t_1',
    kind: 'replay',
    select: { state: 'dead' },
  });
  await expect.poll(() => getOperation(app.operator, { id })).toMatchObject({ status: 'previewed' });
  await submitOperation(app.operator, { id, reason: 'The broker is back' });
  await expect.poll(() => app.heard()).toEqual(['request.firing tenants.t_1']);
});
