import { expect, test } from 'vitest';
import { sourceHealth } from '@/contract/health';
import { getHistory } from '@/core/health/get-history';
import { getSource } from '@/core/health/get-source';
import { listMembers } from '@/core/health/list-members';
import { listSources } from '@/core/health/list-sources';
import { runSamplers } from '@/core/health/run-samplers';
import { getMetrics } from '@/core/metrics/get-metrics';
import { createContexts } from '@/test/support/context';
import { createTenants } from '@/test/support/groups';
import { quickSampling } from '@/test/support/health';
import { dead } from '@/test/support/orders';
import { bytesOf } from '@/test/support/triage';
import { storeGroupReading } from './group-readings';
import { runMerges } from './run-merges';

async function watch(overrides = {}) {
  const tenants = await createTenants(['t_1', 't_2', 't_3'], { ...quickSampling, ...overrides });
  const app = await createContexts({ tenants: tenants.source });
  const stop = app.run(runSamplers);
  const health = async (name = 'tenants') => sourceHealth.parse(await getSource(app.viewer, { name }));
  async function until(holds) {
    let reading;
    await expect.poll(async () => (reading = await health())).toSatisfy(holds);
    return reading;
  }
  return { ...app, tenants, stop, health, until };
}

test('a group has one row, with the sums and the oldest of its members, and each row is in the metrics once', async () => {
  const app = await watch({ labels: { team: 'checkout' } });
  app.run(runMerges);
  await app.until(({ verdict }) => verdict.level === 'healthy');
  await app.tenants.add('t_1', 2, dead);
  await app.tenants.add('t_3', 5, dead);
  await app.tenants.add('t_1', 4);
  await app.tenants.add('t_2', 1, { occurred_at: "now() - interval '2 hours'" });

  const health = await app.until(
    ({ dead, backlog, oldestAgeSeconds, verdict }) =>
      dead.value === 7 &&
      backlog.value === 5 &&
      oldestAgeSeconds.value >= 7200 &&
      verdict.message.startsWith('t_2: '),
  );
  expect(health).toMatchObject({
    dead: { quality: 'exact' },
    backlog: { quality: 'exact' },
    members: { count: 3, unread: 0 },
  });
  expect((await listSources(app.viewer, {})).items).toMatchObject([
    { name: 'tenants', labels: { team: 'checkout' } },
  ]);
  expect(await app.health('tenants.t_3')).toMatchObject({ group: 'tenants', dead: { value: 5 } });
  const { items } = await listMembers(app.viewer, { name: 'tenants' });
  expect(Object.fromEntries(items.map(({ member, dead }) => [member, dead.value]))).toEqual({
    t_1: 2,
    t_2: 0,
    t_3: 5,
  });
  expect((await getHistory(app.viewer, { name: 'tenants', range: '15m' })).series.dead).toContain(7);

  const metrics = String(await bytesOf(await getMetrics(app.viewer, {})));
  expect(metrics.match(/^outbox_dead_messages.*/gm)).toEqual(['outbox_dead_messages{source="tenants"} 7']);
});

test('a member that cannot be read makes the sums lower bounds, and is named', async () => {
  const app = await watch();
  await app.tenants.add('t_1', 2, dead);
  await app.tenants.sql`alter table t_2.outbox rename to away`;
  const health = await app.until(
    ({ dead, members }) => dead.value === 2 && members.unread === 1 && members.levels.critical === 1,
  );
  expect(health.dead).toMatchObject({ quality: 'atLeast', reason: expect.stringContaining('t_2') });
  expect(health.verdict).toMatchObject({ level: 'critical', message: expect.stringMatching(/^t_2: /) });
});

test('a stale member keeps the group from being healthy, and its old figures out of the sums', async () => {
  const app = await watch();
  await app.tenants.add('t_2', 3);
  await app.until(({ backlog, members }) => backlog.value === 3 && members.levels.healthy === 3);
  await app.stop();
  await app.storeSql`update health_readings set sampled_at = now() - interval '1 hour' where source = 'tenants.t_2'`;
  expect(await app.health()).toMatchObject({
    stale: false,
    backlog: { value: 0, quality: 'atLeast' },
    verdict: { level: 'unknown', message: expect.stringContaining('t_2') },
  });
  app.advance(3_600_000);
  expect(await app.health()).toMatchObject({
    stale: true,
    backlog: { value: null },
    verdict: { level: 'unknown' },
  });
});

test('the overview reads the merged reading and not the members, until that is old', async () => {
  const app = await watch({ sampling: { interval: '5s', budget: 1 } });
  await app.until(({ members }) => members.unread === 0);
  await app.stop();
  await storeGroupReading(app.system, app.system.groups.get('tenants'));
  await app.storeSql`delete from health_readings where source <> 'tenants'`;
  const unread = async () => (await listSources(app.viewer, {})).items[0].members.unread;
  expect(await unread()).toBe(0);
  app.advance(20_000);
  expect(await unread()).toBe(3);
});

test('a group with no members is critical, and says why', async () => {
  const app = await watch({ members: { schemas: 'tenant_*' } });
  expect(await app.health()).toMatchObject({
    backlog: { value: null },
    verdict: { level: 'critical', message: expect.stringContaining('No schema matches tenant_*') },
  });
});

test('a shard whose schemas cannot be listed makes the sums lower bounds', async () => {
  const tenants = await createTenants(['t_1'], quickSampling);
  const urls = { eu: tenants.url, us: `${tenants.url}_missing` };
  const app = await createContexts({ tenants: { ...tenants.source, members: { schemas: 't_*', urls } } });
  app.run(runSamplers);
  await expect
    .poll(() => getSource(app.viewer, { name: 'tenants' }))
    .toMatchObject({
      backlog: { value: 0, quality: 'atLeast' },
      findings: [{ code: 'members-missing' }],
      verdict: { level: 'warning' },
    });
});

test('a role on one member sees that member, and nothing of its group', async () => {
  const app = await watch();
  const limited = { ...app.viewer, actor: { ...app.viewer.actor, sources: ['tenants.t_2'] } };
  expect((await listSources(limited, {})).items.map(({ name }) => name)).toEqual(['tenants.t_2']);
  await expect(listMembers(limited, { name: 'tenants' })).rejects.toMatchObject({ code: 'not-found' });
});
