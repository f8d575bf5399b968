import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import postgres from 'postgres';
import { expect, onTestFinished, test } from 'vitest';
import { stringify } from 'yaml';
import { readPidFile } from '@/db/private-postgres/cluster';
import { runCommand, scratchFolder, startCommand, tokenFor } from './support/console-process';
import { createOrders } from './support/orders';
import { freePort } from './support/server';

const postgresPid = (dataDir) => readPidFile(path.join(dataDir, 'postgres'))?.pid;

async function start(args) {
  const started = await startCommand(args);
  onTestFinished(() => started.stop());
  return started;
}

/** The package's `demo` script in a process group of its own, as a terminal would run it. */
async function npmRunDemo(dataDir) {
  const args = ['run', 'demo', '--', '--data-dir', dataDir, '--port', String(await freePort())];
  const npm = spawn('npm', args, { detached: true, stdio: ['ignore', 'pipe', 'inherit'] });
  onTestFinished(() => void npm.kill());
  // Unlike 'exit', this waits for every process that shares the pipe.
  const closed = once(npm, 'close');
  let output = '';
  npm.stdout.on('data', (chunk) => (output += chunk));
  await expect.poll(() => output).toContain('Outbox Console is running at');
  return { pid: npm.pid, closed };
}

test('the demo seeds a week, runs live, survives kill -9, and stops with its PostgreSQL', async () => {
  const dataDir = path.join(scratchFolder(), 'my demo');
  const args = ['--data-dir', dataDir];
  const first = await start(['demo', ...args]);
  const sql = postgres({
    host: path.join(dataDir, 'postgres'),
    port: 5432,
    user: 'console',
    database: 'demo_shop',
    idle_timeout: 1,
  });
  const count = async (rows) => (await sql.unsafe(`select count(*)::int from ${rows}`))[0].count;

  expect(await count(`orders.outbox where occurred_at < now() - interval '6 days'`)).toBeGreaterThan(100);
  expect(await count(`orders.outbox where status = 'dead'`)).toBe(0);
  expect(await count(`orders.outbox where payload ->> 'email' = 'forget.me@example.com'`)).toBeGreaterThan(5);
  const dead = await count(`payments.outbox where status = 'dead'`);
  expect(dead).toBeGreaterThan(3000);
  expect(await count(`shipping.outbox where status = 'pending'`)).toBeGreaterThan(1000);
  expect(
    await count(`fulfilment.sagas where step <> 'shipped' and step_since < now() - interval '1h'`),
  ).toBeGreaterThan(0);
  for (const service of ['orders', 'payments', 'shipping']) {
    const unconsumed = `${service}.outbox left join fulfilment.inbox using (message_id) where status = 'sent' and consumed_at is null`;
    expect(await count(unconsumed)).toBe(0);
  }
  const consumed = await count('fulfilment.inbox');
  await expect.poll(() => count('fulfilment.inbox')).toBeGreaterThan(consumed);

  const token = await tokenFor(args, 'operator');
  const call = first.api(token);
  const week = async (name) => (await call('GET', `/sources/${name}/history?range=7d`)).body.series;
  const payments = await week('payments');
  expect(payments.dead.slice(1, -1)).not.toContain(null);
  expect([payments.dead[1] < 10, Math.max(...payments.dead)]).toEqual([true, dead]);
  expect(Math.max(...(await week('shipping')).oldestAgeSeconds)).toBeGreaterThan(90 * 60);
  await expect
    .poll(async () => (await call('GET', '/sources/tenants')).body)
    .toMatchObject({
      dead: { value: 325, quality: 'exact' },
      members: { count: 20, worst: [{ member: 't_07' }, { member: 't_12' }] },
    });
  expect((await call('GET', '/retention')).body.items).toContainEqual(
    expect.objectContaining({ policy: expect.objectContaining({ status: 'awaitingApproval' }) }),
  );

  expect((await call('POST', '/demo/services/orders/poison')).status).toBe(200);
  await expect.poll(() => count(`orders.outbox where status = 'dead' and last_error like '%422%'`)).toBe(1);
  const broken = await call('POST', '/demo/services/shipping', { relayRunning: true, brokerUp: false });
  expect(broken.body).toEqual({ name: 'shipping', relayRunning: true, brokerUp: false });
  await expect.poll(() => count(`shipping.outbox where last_error like '%EHOSTUNREACH%'`)).toBeGreaterThan(0);
  expect((await call('POST', '/demo/services/billing', {})).status).toBe(404);

  await first.stop('SIGKILL');
  const second = await start(['demo', ...args]);
  expect((await second.api(token)('GET', '/demo/services')).body.items).toHaveLength(3);
  expect(await count(`payments.outbox where status = 'dead'`)).toBe(dead);
  await sql.end();
  expect(await second.stop()).toEqual([0, null]);
  expect(postgresPid(dataDir)).toBeUndefined();

  expect(await runCommand(['audit', 'verify', ...args])).toMatchObject({ code: 0 });
  expect(postgresPid(dataDir)).toBeUndefined();

  const ctrlC = (pid) => process.kill(-pid, 'SIGINT');
  const terminate = (pid) => process.kill(pid, 'SIGTERM');
  for (const interrupt of [ctrlC, terminate]) {
    const { pid, closed } = await npmRunDemo(dataDir);
    interrupt(pid);
    await closed;
    expect(postgresPid(dataDir)).toBeUndefined();
  }
}, 180_000);

test("`serve` has none of the demo's endpoints, and the demo refuses its data directory", async () => {
  const folder = scratchFolder();
  const config = path.join(folder, 'outbox-console.yaml');
  writeFileSync(config, stringify({ sources: { orders: (await createOrders()).source } }));
  const args = ['--data-dir', path.join(folder, 'data')];
  const served = await start(['serve', '--config', config, ...args]);
  const call = served.api(await tokenFor(args, 'admin'));

  expect((await served.api()('GET', '/session')).body.demoRoles).toEqual([]);
  const answers = await Promise.all([
    served.api()('POST', '/session/demo', { role: 'admin' }),
    call('GET', '/demo/services'),
    call('POST', '/demo/services/orders', { relayRunning: false }),
    call('POST', '/demo/services/orders/poison'),
  ]);
  expect(answers.map(({ status }) => status)).toEqual([404, 404, 404, 404]);

  const refused = await runCommand(['demo', ...args, '--port', String(await freePort())]);
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining('another --data-dir') });
});

test('the demo refuses an address that is not loopback', async () => {
  const refused = await runCommand(
    ['demo', '--host', '0.0.0.0', '--port', String(await freePort()), '--data-dir', scratchFolder()],
    {
      timeout: 30_000,
    },
  );
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining('loopback only') });
});
