import { expect, onTestFinished, test, vi } from 'vitest';
import { stringify } from 'yaml';
import { assess } from '@/core/health/assess';
import { readHealth } from '@/core/health/read-health';
import { readNow } from '@/core/health/read-now';
import { runSamplers } from '@/core/health/run-samplers';
import { budgetOf } from '@/core/sources/budgets';
import { sourcesOf } from '@/test/support/attach';
import { createContexts } from '@/test/support/context';
import { startProxy } from '@/test/support/freezing-proxy';
import { createTenants } from '@/test/support/groups';
import { quickSampling } from '@/test/support/health';
import { createOrders, dead, ordersMapping, sentDaysAgo } from '@/test/support/orders';
import { recordGlance } from './record-glance';
import { sample } from './sample';
import { newSamplerState } from './state';

const schemas = (count) => Array.from({ length: count }, (_, n) => `t_${n + 1}`);
const readFully = (source) =>
  sample(source, newSamplerState(source.settings), { at: Date.now(), kind: 'everything' });
const glanceAt = (members, timeoutMs = 20_000) =>
  members[0].outbox.health.glance(
    members.map(({ outbox }) => outbox.health.glanceQuestion()),
    timeoutMs,
  );
const levelsOf = async (context) =>
  Object.fromEntries(
    await Promise.all(
      [...context.sources.keys()].map(async (name) => [
        name,
        (await readHealth(context, name)).verdict.level,
      ]),
    ),
  );

async function surveyed(source) {
  const { system } = await createContexts({ tenants: source });
  const { members } = system.groups.get('tenants');
  const states = await Promise.all(members.map(readFully));
  return { members, states };
}

test('one statement reads each member in its own schema, whatever is wrong with the others, and leaves no lock', async () => {
  const states = { ...ordersMapping.states, dead: "status = 'dead' and id > skipped()" };
  const tenants = await createTenants(schemas(6), { states });
  for (const [index, schema] of schemas(6).entries()) {
    await tenants.add(schema, 10, dead);
    await tenants.sql.unsafe(
      `create function ${schema}.skipped() returns int stable language sql as 'select ${index}'`,
    );
  }
  const url = await tenants.roleUrl(
    ...schemas(6).flatMap((one) => [`usage on schema ${one}`, `select on ${one}.outbox`]),
  );
  const { members } = await surveyed({ ...tenants.source, url });
  // The last member's rows say how many tables of the others are still locked as it is read.
  await tenants.sql.unsafe(`
    drop table t_2.outbox; revoke select on t_3.outbox from ${new URL(url).username};
    create or replace function t_6.skipped() returns int stable language sql as $$
      select count(*)::int from pg_locks where pid = pg_backend_pid() and relation in ('t_1.outbox'::regclass, 't_5.outbox'::regclass) $$`);
  const holder = await tenants.sql.reserve();
  onTestFinished(() => holder`rollback`.finally(() => holder.release()));
  await holder.unsafe('begin; lock table t_4.outbox');

  const results = await glanceAt(members);
  expect(results.map(({ glance }) => glance?.dead.count ?? null)).toEqual([10, null, null, null, 6, 10]);
});

test('a member that runs out of time spoils no earlier answer', async () => {
  const states = { pending: "status = 'pending' and pg_sleep(attempt_count) is not null" };
  const tenants = await createTenants(schemas(3), { states });
  const { members } = await surveyed(tenants.source);
  await tenants.add('t_2', 1, { attempt_count: 30 });

  const results = await glanceAt(members, 2000);
  expect(results.map(({ glance }) => glance?.pending.count ?? null)).toEqual([0, null]);
});

const ago = (time) => `now() - interval '${time}'`;
const cases = {
  'no rows': [{}, false, 0],
  'new rows': [{}, false],
  'new claims': [{ status: "'processing'", attempt_count: 1 }, false],
  'sent rows': [sentDaysAgo(0), false],
  'rows that are scheduled': [{ occurred_at: ago('1 day'), next_attempt_at: ago('-1 hour') }, false],
  'scheduled rows that have just become due': [
    { occurred_at: ago('1 day'), next_attempt_at: 'now()' },
    false,
  ],
  'dead rows': [dead, true],
  'old rows': [{ occurred_at: ago('2 hours') }, true],
  'old rows in backoff': [
    { occurred_at: ago('2 hours'), attempt_count: 3, next_attempt_at: ago('-1 hour') },
    true,
  ],
  'new rows that have failed': [{ last_error: "'refused'" }, true],
  'rows from the future': [{ occurred_at: ago('-1 day') }, true],
  'old claims': [{ status: "'processing'", occurred_at: ago('2 hours') }, true],
};

test.for(['', 'create index on SCHEMA.outbox (status, occurred_at)'])(
  'a glance agrees with a full reading, or asks for one: %j',
  async (ddl) => {
    const names = Object.keys(cases);
    const thresholds = { stoppedAfter: '4m', behindAfter: '2m', blockedAfter: '4m', claimTimeout: '4m' };
    const tenants = await createTenants(schemas(names.length), { thresholds });
    for (const schema of schemas(names.length))
      if (ddl) await tenants.sql.unsafe(ddl.replace('SCHEMA', schema));
    const { members, states } = await surveyed(tenants.source);
    for (const [index, [columns, , count = 3]] of Object.values(cases).entries())
      await tenants.add(`t_${index + 1}`, count, columns);
    const figuresOf = (source, state) => {
      const { headline, detail } = assess(source, state, Date.now());
      const { pending, inFlight, scheduled } = detail.figures;
      return [headline.backlog, headline.dead, pending, inFlight, scheduled].map(({ value }) => value);
    };

    for (const [index, { glance }] of (await glanceAt(members)).entries()) {
      const [source, state, name] = [members[index], states[index], names[index]];
      const isTroubled = await recordGlance(source, state, glance, Date.now());
      const full = await readFully(source);
      expect([isTroubled, ...figuresOf(source, state)], name).toEqual([
        cases[name][1],
        ...figuresOf(source, full),
      ]);

      const [glanced, read] = [state, full].map((one) => assess(source, one, Date.now()));
      if (name.startsWith('old')) expect(glanced.gap?.reason, name).toMatch(/turn for a full reading/);
      if (isTroubled) continue;
      expect([glanced.findings, glanced.gap], name).toEqual([read.findings, read.gap]);
      for (const age of ['oldestAgeSeconds', 'dueAgeSeconds'])
        expect(Math.abs(glanced.headline[age].value - read.headline[age].value), name).toBeLessThan(30);
    }
  },
);

test('members share one lease and are read together, and only one in trouble is read in full', async () => {
  // At this interval, a calm member's next full reading is a minute away.
  const tenants = await createTenants(schemas(12), {
    sampling: { interval: '5s' },
    thresholds: { stoppedAfter: '2s' },
  });
  const { system, operator, run, storeSql, advance } = await createContexts({ tenants: tenants.source });
  run(runSamplers);
  await expect.poll(async () => new Set(Object.values(await levelsOf(system)))).toEqual(new Set(['healthy']));
  expect(await storeSql`select name from leases`).toHaveLength(1);

  const { members } = system.groups.get('tenants');
  const reads = members.map(({ outbox }) => vi.spyOn(outbox.health, 'read'));
  const inFull = () =>
    members.filter((_, index) => reads[index].mock.calls.length > 0).map(({ member }) => member);
  await tenants.add('t_7', 3, { occurred_at: ago('1 minute') });
  await tenants.add('t_9', 2, { next_attempt_at: ago('-1 hour') });
  advance(5000);
  await expect
    .poll(() => readHealth(system, 'tenants.t_7'))
    .toMatchObject({ findings: [{ code: 'relay-stopped' }] });
  await expect
    .poll(() => readHealth(system, 'tenants.t_9'))
    .toMatchObject({ figures: { scheduled: { value: 2 } }, verdict: { level: 'healthy' } });
  expect(inFull()).toEqual(['t_7']);

  await readNow(operator, { name: 'tenants' });
  await expect.poll(inFull).toHaveLength(12);
});

test('members and sources that come, go, change or fail are followed while the sampler runs', async () => {
  const [tenants, orders] = [
    await createTenants(schemas(3), quickSampling),
    await createOrders(quickSampling),
  ];
  const { system, run } = await createContexts({ tenants: tenants.source });
  const reload = (sources) => system.registry.replace(sourcesOf(stringify({ sources })));
  const levels = () => levelsOf(system);
  run(runSamplers);
  await expect
    .poll(levels)
    .toEqual({ 'tenants.t_1': 'healthy', 'tenants.t_2': 'healthy', 'tenants.t_3': 'healthy' });

  await tenants.addTenant('t_4');
  await tenants.sql.unsafe('drop table t_1.outbox; drop schema t_2 cascade');
  await tenants.add('t_3', 1, dead);
  await reload({ tenants: tenants.source, orders: orders.source });
  await expect.poll(levels).toEqual({
    'tenants.t_1': 'critical',
    'tenants.t_3': 'warning',
    'tenants.t_4': 'healthy',
    orders: 'healthy',
  });

  await tenants.sql.unsafe('create table t_1.outbox (like t_4.outbox including all)');
  const states = { ...ordersMapping.states, dead: 'false', discarded: "status in ('dead', 'discarded')" };
  await reload({ tenants: { ...tenants.source, states } });
  await expect
    .poll(levels)
    .toEqual({ 'tenants.t_1': 'healthy', 'tenants.t_3': 'healthy', 'tenants.t_4': 'healthy' });
});

test("a server that hangs shows in all its members at once, and holds up no other server's", async () => {
  const [near, far] = [await createTenants(schemas(2), quickSampling), await createTenants(schemas(10))];
  const proxy = await startProxy(far.url);
  const members = { schemas: 't_*', urls: { near: near.url, far: proxy.url } };
  const { system, run } = await createContexts({ tenants: { ...near.source, url: undefined, members } });
  const levels = async (shard) =>
    new Set(
      Object.entries(await levelsOf(system)).flatMap(([name, level]) =>
        name.includes(shard) ? [level] : [],
      ),
    );
  run(runSamplers);
  await expect.poll(() => levels('.')).toEqual(new Set(['healthy']));

  proxy.frozen = true;
  await near.add('t_1', 1, dead);
  await expect.poll(() => levels('.near.')).toEqual(new Set(['healthy', 'warning']));
  await expect.poll(() => levels('.far.')).toEqual(new Set(['critical']));
  proxy.frozen = false;
  await expect.poll(() => levels('.far.')).toEqual(new Set(['healthy']));
});

test("a server's budget is divided among its sources and checks, and a group counts once", async () => {
  const tenants = await createTenants(schemas(5));
  const single = { ...ordersMapping, url: tenants.url, table: 't_1.outbox' };
  const proxy = await startProxy(tenants.url);
  const { system } = await createContexts(
    {
      tenants: tenants.source,
      eager: { ...single, sampling: { budget: 0.16 } },
      apart: {
        ...single,
        url: proxy.url,
        checks: { gaps: { url: tenants.url, sql: 'select 1 where false' } },
      },
    },
    { serverBudget: 0.1 },
  );
  const budget = (name, work = 'sampling') => budgetOf(system, system.sources.get(name), work);

  expect([
    budget('tenants.t_2'),
    budget('eager'),
    budget('apart', 'reconciliation'),
    budget('apart'),
  ]).toEqual([0.01, 0.08, 0.01, 0.02].map((share) => expect.closeTo(share, 6)));
});
