import { sql } from 'drizzle-orm';
import { expect, onTestFinished, test } from 'vitest';
import { getSource } from '@/core/health/get-source';
import { readHealth } from '@/core/health/read-health';
import { readNow } from '@/core/health/read-now';
import { runSamplers } from '@/core/health/run-samplers';
import { getMetrics, storeMetrics } from '@/core/metrics/get-metrics';
import { sharedReport } from '@/core/reports';
import { listCauses } from '@/core/triage/list-causes';
import { reports } from '@/db/schema/reports';
import { route } from '@/server/http/route';
import { setRuntime } from '@/server/runtime';
import { startProxy } from '@/test/crash/support/proxy';
import { createContexts } from '@/test/support/context';
import { createDatabase, createStore } from '@/test/support/database';
import { quickSampling } from '@/test/support/health';
import { createOrders } from '@/test/support/orders';
import { startReceiver } from '@/test/support/receiver';
import { issueToken } from '@/core/access/tokens';
import { watchStore } from './watch-store';

const secret = `whsec_${Buffer.alloc(24, 7).toString('base64')}`;

async function start() {
  const [orders, database, hook] = [await createOrders(), await createStore(), await startReceiver()];
  const proxy = await startProxy(database.url);
  onTestFinished(() => void proxy.close());
  const app = await createContexts(
    { orders: { ...orders.source, ...quickSampling } },
    { store: proxy.url, alerts: { receivers: { hook: { webhook: { url: hook.url, secret } } } } },
  );
  onTestFinished(() => proxy.reset());
  const { secret: token } = await issueToken(app.system, app.operator.actor, {
    name: 'test',
    role: 'operator',
    sources: null,
    expiresIn: '1d',
  });
  setRuntime({ context: app.system, requestRate: () => undefined });
  async function call(action, options) {
    const request = new Request('http://localhost', {
      method: action.endpoint.method,
      headers: { authorization: `Bearer ${token}` },
    });
    const params = Promise.resolve(action === getMetrics ? {} : { name: 'orders' });
    const response = await route(action, options)(request, { params });
    return { status: response.status, text: await response.text() };
  }
  return {
    ...app,
    database,
    proxy,
    call,
    metrics: async () => (await call(getMetrics, { withoutStore: storeMetrics })).text,
    cause: (context = app.system) => context.storeMonitor.problem()?.cause ?? null,
    told: () => hook.bodies().map(({ type, data }) => `${type} ${data.rule}`),
  };
}

const refusal = (words) => ({ status: 503, text: expect.stringMatching(`store-unavailable.*${words}`) });

test('a read-only store is reported once by two replicas, reads go on, and its end is noticed', async () => {
  const app = await start();
  const other = await app.replica();
  for (const replica of [app.system, other]) app.run(watchStore, replica);
  app.run(runSamplers);
  const verdict = async () => (await readHealth(app.viewer, 'orders')).verdict;
  await expect.poll(verdict).toMatchObject({ level: 'healthy' });
  const server = (await createDatabase()).sql;

  await server.unsafe(`alter database ${app.database.name} set default_transaction_read_only = on`);
  app.proxy.reset();
  await expect.poll(() => [app.cause(), app.cause(other)]).toEqual(['readOnly', 'readOnly']);

  expect(await verdict()).toEqual({ level: 'unknown', message: expect.stringContaining('cannot be stored') });
  expect(await app.call(readNow)).toEqual(refusal('is read-only'));
  expect(await app.call(listCauses)).toMatchObject({ status: 200 });
  expect(await sharedReport(app.viewer, 'report', async () => 'read')).toBe('read');
  expect(await app.metrics()).toMatch(
    /outbox_store_writable 0\n.*cause="readOnly"\} 1\n.*outbox_source_up\S+ 0\n/s,
  );
  app.advance(10_000);
  await expect.poll(app.told).toEqual(['alert.firing store-unavailable']);

  // The open sessions stay read-only, so the console has to connect again by itself.
  await server.unsafe(`alter database ${app.database.name} reset default_transaction_read_only`);
  await expect.poll(() => [app.cause(), app.cause(other)]).toEqual([null, null]);
  await expect.poll(app.told).toEqual(['alert.firing store-unavailable', 'alert.resolved store-unavailable']);
  await expect.poll(verdict).toMatchObject({ level: 'healthy' });
});

test('a store that takes only small writes is full, until a large one succeeds', async () => {
  const app = await start();
  await app.database.sql.unsafe(`
    create function no_space() returns trigger language plpgsql as $$
      begin raise 'could not extend file' using errcode = 'disk_full'; end $$;
    create trigger no_space before insert on reports
      for each row when (length(new.body::text) > 1000) execute function no_space()`);
  const write = (size) =>
    app.system.store
      .insert(reports)
      .values({ name: crypto.randomUUID(), body: 'x'.repeat(size), freshUntil: sql`now()` });
  app.run(watchStore);

  await expect(write(5000)).rejects.toThrow();
  // For longer than a problem outlasts its last failure.
  const until = Date.now() + 6000;
  await expect.poll(async () => (await write(1), Date.now() > until), { interval: 500 }).toBe(true);
  expect(app.cause()).toBe('full');
  app.advance(10_000);
  await expect.poll(app.told).toEqual(['alert.firing store-unavailable']);

  await app.database.sql`drop trigger no_space on reports`;
  await write(5000);
  await expect.poll(app.told).toHaveLength(2);
  expect(app.cause()).toBeNull();
});

test('while the store hangs, requests and metrics are answered, and the receivers are told', async () => {
  const app = await start();
  app.run(watchStore);
  await expect.poll(() => app.database.sql`select from leases`.execute()).toHaveLength(1);
  await app.call(getSource);

  const hang = app.proxy.trap({ at: /./, holds: 'request' });
  const [read, change, metrics] = await Promise.all([app.call(getSource), app.call(readNow), app.metrics()]);
  expect(read).toEqual(refusal('(does not answer|hang)'));
  expect(change).toEqual(refusal('may still take effect'));
  expect(metrics).toContain('outbox_store_writable 0\n');
  expect(metrics).not.toContain('orders');
  app.advance(10_000);
  await expect.poll(app.told).toEqual(['alert.firing store-unavailable']);

  hang.release();
  await expect.poll(app.told).toHaveLength(2);
  expect(await app.call(getSource)).toMatchObject({ status: 200 });
});

test("a lock on one of the store's tables does not leave a request waiting", async () => {
  const app = await start();
  app.run(watchStore);
  await app.database.sql.begin(async (session) => {
    await session`lock table health_readings`;
    expect(await app.call(getSource)).toEqual(refusal('on a lock'));
  });
  await expect.poll(app.cause).toBeNull();
});
