import { loadavg } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { createTenants } from '@/test/support/groups';
import { createOrders, sentDaysAgo } from '@/test/support/orders';
import { startPostgresServer } from '@/test/support/server';
import { startConsole, startReplica } from './console';
import { race, report } from './report';

const shards = ['eu', 'us', 'asia', 'oceania'];
const tenantsOnEach = 250;
const tenantOf = (n) => `t_${n}`;
const settings = [
  "shared_preload_libraries='pg_stat_statements'",
  'pg_stat_statements.track_planning=on',
  'pg_stat_statements.max=20000',
];

/** The indexes that the doctor advises. */
export const indexesOn = (table) =>
  ['(status, occurred_at)', '(occurred_at)', '(published_at)']
    .map((key) => `create index on ${table} ${key};`)
    .join('');

async function buildShard(name) {
  const server = await startPostgresServer(settings);
  const schemas = Array.from({ length: tenantsOnEach }, (_, n) => tenantOf(n));
  const tenants = await createTenants(schemas, {}, server.url);
  for (const schema of schemas) {
    await tenants.add(schema, 500, sentDaysAgo(1));
    await tenants.sql.unsafe(indexesOn(`${schema}.outbox`));
  }
  await tenants.sql.unsafe(
    'create extension pg_stat_statements; create role console login superuser; analyze',
  );
  const url = Object.assign(new URL(tenants.url), { username: 'console' }).href;
  return { ...tenants, name, server, url, stopped: new Set() };
}

/** Ten messages a second go to the shard's tenants in turn. Each is delivered a second later, unless its relay has stopped. */
async function keepBusy(shard, signal) {
  for (let n = 10; !signal.aborted; n += 1) {
    const [written, relayed] = [n, n - 10].map((turn) => tenantOf(turn % tenantsOnEach));
    await shard.add(written, 1);
    if (!shard.stopped.has(relayed))
      await shard.sql.unsafe(
        `update ${relayed}.outbox set status = 'sent', published_at = now() where status = 'pending'`,
      );
    await sleep(100);
  }
}

/** The most connections that any server has had from one replica, as the servers count them. */
async function watchConnections(fleet, signal) {
  let most = 0;
  while (!signal.aborted) {
    for (const { sql } of fleet)
      for (const {
        count,
      } of await sql`select count(*)::int from pg_stat_activity where usename = 'console' group by application_name`)
        most = Math.max(most, count);
    await sleep(100);
  }
  return most;
}

async function secondsUntilShown(app, shard, tenant) {
  const startedAt = Date.now();
  shard.stopped.add(tenant);
  await shard.add(tenant, 3);
  const isShown = ({ items }) =>
    items.some(
      ({ name, verdict }) =>
        name === `tenants.${shard.name}.${tenant}` && /relay has stopped/.test(verdict.message),
    );
  await app.until('/sources/tenants/members', isShown, 1000);
  return (Date.now() - startedAt) / 1000;
}

/** Over a minute: the share of the busiest server's time, and of a core for each replica. */
async function costAtRest(fleet, apps) {
  for (const { sql } of fleet) await sql`select pg_stat_statements_reset()`;
  const [startedAt, before] = [Date.now(), apps.map((app) => app.cpuSeconds())];
  await sleep(60_000);
  const tookMs = Date.now() - startedAt;
  const spent = await Promise.all(
    fleet.map(async ({ sql }) => {
      const [{ ms }] =
        await sql`select sum(total_exec_time + total_plan_time) as ms from pg_stat_statements where userid = 'console'::regrole`;
      return ms / tookMs;
    }),
  );
  const cores = apps.map((app, index) => ((app.cpuSeconds() - before[index]) * 1000) / tookMs);
  return { server: Math.max(...spent), cores };
}

async function measure(fleet, apps, single) {
  const [first] = apps;
  const startedAt = Date.now();
  await first.until('/sources/tenants', ({ verdict }) => verdict.level === 'healthy', 1000);
  report(
    'Until every member is read for the first time, beside a minute',
    's',
    (Date.now() - startedAt) / 1000,
    60,
  );

  // The first two minutes spend what a budget may save.
  await sleep(120_000);
  const { server, cores } = await costAtRest(fleet, apps);
  report("A server's time for readings, with planning, beside `sampling.budget`", '%', 100 * server, 2, {
    atMost: 1,
  });
  report("Both replicas' processor time at rest, beside one core", '%', 100 * (cores[0] + cores[1]), 100);

  for (const [index, app] of apps.entries()) {
    const [many, one] = await race(
      101,
      ...[app, single].map((console) => () => console.call('GET', '/sources')),
    );
    report(
      `The overview of 1,000 members on replica ${index + 1}, beside that of one source`,
      'ms',
      many,
      one,
      { atMost: 3 },
    );
  }

  const stops = fleet.map(async (shard, index) =>
    sleep(index * 4000).then(() => secondsUntilShown(apps[1], shard, tenantOf(60 * index + 7))),
  );
  report(
    'A stopped member is shown, the slowest of four, beside a minute',
    's',
    Math.max(...(await Promise.all(stops))),
    60,
    { atMost: 1 },
  );

  const searches = apps.flatMap((app) =>
    Array.from({ length: 50 }, (_, n) => {
      const name = n === 0 ? 'tenants' : `tenants.${shards[n % shards.length]}.${tenantOf(n)}`;
      return app.send(`/sources/${name}/messages?state=sent&q=absent`);
    }),
  );
  for (const { status, body } of await Promise.all(searches))
    if (status !== 200 && status !== 429) throw new Error(`A search failed: ${JSON.stringify(body)}`);
}

export async function benchFleet() {
  const fleet = [];
  const apps = [];
  const ending = new AbortController();
  try {
    for (const name of shards) fleet.push(await buildShard(name));
    const urls = Object.fromEntries(
      fleet.map(({ name, url }) => [name, `${url}?application_name=\${REPLICA}`]),
    );
    const tenants = { ...fleet[0].source, url: undefined, members: { schemas: 't_*', urls } };
    const busy = Promise.all(fleet.map((shard) => keepBusy(shard, ending.signal)));
    const connections = watchConnections(fleet, ending.signal);
    apps.push(await startConsole({ orders: (await createOrders()).source }));
    apps.push(await startConsole({ tenants }, { REPLICA: 'first' }));
    apps.push(await startReplica(apps[1], { REPLICA: 'second' }));
    const [single, ...replicas] = apps;

    await measure(fleet, replicas, single);
    ending.abort();
    await busy;
    report(
      'Connections from one replica to one server, at most, beside `maxConnections`',
      '',
      await connections,
      5,
      { atMost: 1 },
    );
    report(
      'Peak memory of a replica, beside 400 MB',
      'MB',
      Math.max(...replicas.map((app) => app.peakMegabytes())),
      400,
      { atMost: 1 },
    );
    console.error(`The load average over the last 5 minutes was ${loadavg()[1].toFixed(1)}.`);
  } finally {
    ending.abort();
    await Promise.all(apps.map((app) => app.stop()));
    await Promise.all(fleet.map(({ server }) => server.remove()));
  }
}
