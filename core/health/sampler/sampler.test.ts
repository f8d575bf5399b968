import { expect, onTestFinished, test } from 'vitest';
import { listAudit } from '@/core/audit/list-audit';
import { getSource } from '@/core/health/get-source';
import { listSources } from '@/core/health/list-sources';
import { readNow } from '@/core/health/read-now';
import { runSamplers } from '@/core/health/run-samplers';
import { findingProviders } from '@/server/finding-providers';
import { createContexts } from '@/test/support/context';
import { startProxy } from '@/test/support/freezing-proxy';
import { quickSampling, watchSource } from '@/test/support/health';
import { createOrders, ordersMapping } from '@/test/support/orders';
import { freePort } from '@/test/support/server';

test('a source that is down, hanging or mis-mapped says why, while the others go on, and recovers by itself', async () => {
  const orders = await createOrders(quickSampling);
  const proxy = await startProxy(orders.url);
  const { source } = orders;
  const { viewer, run } = await createContexts({
    healthy: source,
    down: { ...source, url: `postgres://someone:hunter2@127.0.0.1:${await freePort()}/orders` },
    hanging: { ...source, url: proxy.url, sampling: { ...quickSampling.sampling, timeout: '1s' } },
    noTable: { ...source, table: 'later' },
    noColumn: { ...source, columns: { createdAt: 'made_at' } },
    noPayload: { ...source, columns: { payload: 'body' } },
    noGrant: { ...source, url: await orders.roleUrl() },
  });
  const verdicts = async () =>
    Object.fromEntries(
      (await listSources(viewer, {})).items.map(({ name, verdict }) => [
        name,
        `${verdict.level}: ${verdict.message}`,
      ]),
    );
  const fine = 'healthy: Nothing is waiting.';
  expect((await verdicts()).healthy).toBe('unknown: The source has not been read yet.');
  run(runSamplers);
  await expect.poll(verdicts).toEqual({
    healthy: fine,
    hanging: fine,
    down: expect.stringMatching(/^critical: .*ECONNREFUSED/),
    noTable: expect.stringMatching(/^critical: .*Table later does not exist/),
    noColumn: expect.stringMatching(/^critical: .*"made_at" does not exist/),
    noPayload: expect.stringMatching(/^warning: .*"body" does not exist/),
    noGrant: expect.stringMatching(/^critical: .*ermission denied for table outbox/),
  });
  const { items } = await listSources(viewer, {});
  expect(items.map(({ name }) => name).slice(-3)).toEqual(['noPayload', 'healthy', 'hanging']);
  expect(items[0]).toMatchObject({ backlog: { value: null }, findings: [{ code: 'unreachable' }] });
  expect(JSON.stringify(items)).not.toContain('hunter2');

  proxy.frozen = true;
  await orders.add(1, { status: "'dead'" });
  await expect.poll(async () => (await getSource(viewer, { name: 'healthy' })).dead.value).toBe(1);
  await orders.sql.unsafe(`
    delete from outbox; create table later (like outbox including all);
    alter table outbox add made_at timestamptz; grant select on outbox to public`);
  await expect
    .poll(verdicts)
    .toMatchObject({ hanging: expect.stringMatching(/^critical: The source cannot be read/) });
  proxy.frozen = false;
  await expect.poll(verdicts).toMatchObject({ hanging: fine, noTable: fine, noColumn: fine, noGrant: fine });
});

test('one of two replicas samples, pages cost the source nothing, and the other takes over with what was known', async () => {
  const orders = await createOrders(quickSampling);
  await orders.add(1, { occurred_at: "now() - interval '1 hour'" });
  const { viewer, replica, run, advance, storeSql } = await createContexts(
    { orders: orders.source },
    { takeoverAfter: '2s' },
  );
  const read = () => getSource(viewer, { name: 'orders' });
  const connections = () =>
    orders.sql`select from pg_stat_activity where datname = current_database() and application_name = 'outbox-console'`;

  const stopFirst = run(runSamplers);
  await expect.poll(read).toMatchObject({ findings: [{ code: 'overdue' }] });
  const { since } = (await read()).findings[0];
  const second = await replica();
  const stopSecond = run(runSamplers, second);
  await Promise.all(Array.from({ length: 50 }, () => listSources(viewer, {})));
  expect(await connections()).toHaveLength(1);

  await stopFirst();
  await orders.add(1);
  await expect.poll(read).toMatchObject({ backlog: { value: 2 }, findings: [{ since }] });
  expect(await storeSql`select holder from leases where name = 'sampler:orders'`).toEqual([
    { holder: second.replica },
  ]);

  await stopSecond();
  advance(60_000);
  expect(await read()).toMatchObject({ stale: true, verdict: { level: 'unknown' }, backlog: { value: 2 } });
});

test('a costly figure stretches only its own interval, until an audited "Read now"', async () => {
  const orders = await createOrders({
    // 0.3 s at a tenth of a budget of 0.02 earns minutes of rest.
    states: { ...ordersMapping.states, dead: "status = 'dead' and pg_sleep(0.3) is not null" },
    sampling: { interval: '200ms' },
  });
  await orders.sql`create index on outbox (status, occurred_at)`;
  await orders.add(1, { status: "'dead'" });
  const watched = await watchSource(orders.source);
  const first = await watched.until(({ dead }) => dead.value === 1);
  await orders.add(2, { status: "case n when 1 then 'dead' else 'pending' end" });
  watched.advance(15_000);
  expect((await watched.until(({ backlog }) => backlog.value === 1)).dead).toEqual(first.dead);

  await expect(readNow(watched.viewer, { name: 'orders' })).rejects.toMatchObject({ code: 'forbidden' });
  await readNow(watched.operator, { name: 'orders' });
  await watched.until(({ dead }) => dead.value === 2);
  expect((await listAudit(watched.viewer, { action: 'source.read-now' })).items).toMatchObject([
    { actor: 'operator@example.com', source: 'orders' },
  ]);
});

test('a server that stalls once does not leave the figures unknown for long', async () => {
  const orders = await createOrders({
    states: { pending: "status = 'pending' and pg_sleep(attempt_count) is not null" },
    sampling: { interval: '200ms', timeout: '500ms' },
  });
  await orders.add(1);
  const watched = await watchSource(orders.source);
  await watched.until(({ backlog }) => backlog.value === 1);
  await orders.sql`update outbox set attempt_count = 30`;
  await watched.until(({ backlog }) => backlog.reason?.startsWith('Even a bounded read'));
  await orders.sql`update outbox set attempt_count = 0`;
  watched.advance(6000);
  await watched.until(({ backlog }) => backlog.quality === 'exact');
});

test('another subject can add a finding, which counts in the verdict', async () => {
  const orders = await createOrders({ assumptions: ['Times with no zone are UTC.'] });
  const finding = {
    code: 'custom',
    severity: 'critical',
    message: 'A check fails.',
    evidence: [],
    nextStep: 'Look.',
  };
  findingProviders.push(async (_, sources) => sources.map((source) => ({ ...finding, source })));
  onTestFinished(() => void findingProviders.pop());
  expect(await (await watchSource(orders.source)).next()).toMatchObject({
    findings: [finding],
    verdict: { level: 'critical', message: 'A check fails.' },
    assumptions: ['Times with no zone are UTC.'],
  });
});
