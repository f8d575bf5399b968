import { once } from 'node:events';
import { chmodSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { pipeline } from 'node:stream';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { joinBy } from '@/test/support/browser-session';
import { saveFiles } from '@/test/support/config-files';
import { createStore } from '@/test/support/database';
import { freePort } from '@/test/support/server';
import { startCluster } from './support/cluster';
import { admitPod } from './support/pod';
import { openPodman } from './support/podman';
import { createSettings, installChart, sourceNames } from './support/settings';

const image = 'localhost/outbox-console';
const { podman, build, run, remove } = openPodman();
beforeAll(async () => {
  const { stdout, stderr } = await build(image);
  expect(stdout + stderr, "the checkout's own build is left out").toContain('Building the dashboard');
});
afterAll(remove);

const logOf = (name) => podman('logs', name).then(({ stdout, stderr }) => stdout + stderr);
const started = (name) => expect.poll(() => logOf(name), { interval: 500 }).toContain('is running at');

test("the image serves as the chart's pod: as user 1000, read-only, and following its ConfigMap", async () => {
  const cluster = await startCluster();
  onTestFinished(cluster.stop);
  const { secrets, configWith } = await createSettings();
  const namespace = await cluster.namespace('image', secrets);
  await installChart(namespace, configWith('orders'));
  const { container, root, sync } = await admitPod(namespace);
  await sync();

  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const volumes = container.volumeMounts.map(
    ({ mountPath }) => `--volume=${root}${mountPath}:${mountPath}:ro`,
  );
  await run(
    'pod',
    '--network=host',
    ...volumes,
    image,
    ...container.args,
    '--host=127.0.0.1',
    `--port=${port}`,
  );
  await started('pod');
  const inside = async (...command) => (await podman('exec', 'pod', ...command)).stdout;
  expect(await inside('cat', '/proc/1/status')).toMatch(/^Uid:\s+1000\s+1000\s[^]*^CapEff:\s+0+$/m);
  for (const file of ['/tmp/file', '/app/file'])
    await expect(inside('touch', file)).rejects.toThrow('Read-only file system');
  await inside(container.lifecycle.preStop.exec.command[0], '0');

  const added = await inside('outbox-console', 'user', 'add', 'you@example.com', '--role', 'admin');
  const admin = await joinBy(url, /http\S+#\S+/.exec(added)[0]);
  await expect.poll(async () => (await admin('GET', '/sources/orders')).body.dead.value).toBe(3);
  const doctor = await admin('GET', '/sources/orders/doctor');
  expect(doctor.body.checks.map(({ code }) => code)).toContain('indexes');
  const page = await (await fetch(`${url}/sign-in`)).text();
  expect((await fetch(url + /\/_next\/static\/[^"]+\.js/.exec(page)[0])).status).toBe(200);
  expect((await fetch(`${url}/no-such-page`)).status).toBe(404);

  await installChart(namespace, configWith('billing', 'orders'));
  await sync();
  await expect.poll(() => sourceNames(admin)).toEqual(['billing', 'orders']);

  await podman('stop', '--time=60', 'pod');
  expect((await podman('inspect', '--format={{.State.ExitCode}}', 'pod')).stdout.trim()).toBe('0');
  expect(await logOf('pod')).not.toMatch(/EROFS|EACCES|"level":"error"/);
});

test("the image's own command and health check work", async () => {
  // Its port 3000 is in a network of its own, so it reaches the store through a socket file.
  const store = new URL((await createStore()).url);
  const folder = saveFiles({
    'outbox-console.yaml': `store: postgres://${store.username}@${store.pathname}?host=/etc/outbox-console\nsecret: a secret for tests only\nsources: {}\n`,
  });
  chmodSync(folder, 0o755);
  const relay = createServer((socket) =>
    pipeline(socket, connect(store.port, store.hostname), socket, () => {}),
  );
  await once(relay.listen({ path: `${folder}/.s.PGSQL.5432`, writableAll: true }), 'listening');
  onTestFinished(() => void relay.close());

  await run('plain', '--network=none', `--volume=${folder}:/etc/outbox-console:ro`, image);
  await started('plain');
  await expect(podman('healthcheck', 'run', 'plain')).resolves.toMatchObject({ stdout: '' });
});
