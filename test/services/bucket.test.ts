import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { AwsClient } from 'aws4fetch';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { expireArchives } from '@/core/retention/archives/expire-archives';
import { findArchived } from '@/core/retention/archives/find-archived';
import { findCondaProgram } from '@/scripts/setup/conda-programs';
import { scratchFolder } from '@/test/support/console-process';
import {
  approve,
  approveRetention,
  attachOrders,
  awaitOperation,
  dryRun,
  runOperation,
} from '@/test/support/operations';
import { sentDaysAgo } from '@/test/support/orders';
import { freePort } from '@/test/support/server';

const credentials = { accessKeyId: 'console', secretAccessKey: 'not/a+real secret' };
const client = new AwsClient({ ...credentials, service: 's3', region: 'us-east-1', retries: 0 });
const purge = { kind: 'purge', select: { olderThan: '7d' } };
let server;
let bucket;

beforeAll(async () => {
  const folder = scratchFolder();
  const identities = [
    {
      name: 'console',
      actions: ['Admin', 'Read', 'Write', 'List'],
      credentials: [{ accessKey: credentials.accessKeyId, secretKey: credentials.secretAccessKey }],
    },
  ];
  writeFileSync(path.join(folder, 's3.json'), JSON.stringify({ identities }));
  const ports = {};
  for (const part of ['master', 'volume', 'filer', 's3'])
    for (const name of ['port', 'port.grpc']) ports[`${part}.${name}`] = await freePort();
  const flags = {
    ...ports,
    dir: folder,
    ip: '127.0.0.1',
    s3: true,
    's3.config': path.join(folder, 's3.json'),
    's3.port.iceberg': 0,
    'master.telemetry': false,
    'master.volumeSizeLimitMB': 16,
    'volume.max': 50,
  };
  server = spawn(
    findCondaProgram('seaweedfs'),
    ['server', ...Object.entries(flags).map(([name, value]) => `-${name}=${value}`)],
    { cwd: folder, stdio: 'ignore' },
  );
  bucket = `http://127.0.0.1:${ports['s3.port']}/archive`;
  const put = (url, body) =>
    client.fetch(url, { method: 'PUT', body }).then(
      ({ ok }) => ok,
      () => false,
    );
  const deadline = Date.now() + 110_000;
  while (!(await put(bucket).then(() => put(`${bucket}/probe`, 'ready')))) {
    if (Date.now() > deadline || server.exitCode !== null) throw new Error('SeaweedFS did not start.');
    await new Promise((resolve) => setTimeout(resolve, 300));
  }
  // A new master can take one write and then stall the rest. It adds a volume only once that is over.
  const grown = await fetch(`http://127.0.0.1:${ports['master.port']}/vol/grow?collection=archive&count=1`);
  if (!grown.ok) throw new Error(`SeaweedFS adds no volume: ${await grown.text()}`);
}, 120_000);

afterAll(async () => {
  if (server.kill('SIGKILL')) await once(server, 'exit');
});

async function objectsUnder(prefix) {
  const listing = await (await client.fetch(`${bucket}?list-type=2&prefix=${prefix}/`)).text();
  return [...listing.matchAll(/<Key>(.*?\.gz)<\/Key>/g)].map(([, key]) => key);
}

async function expireAll(app) {
  await expect
    .poll(async () => (await app.storeSql`select from operations where needs_runner`).length)
    .toBe(0);
  await approveRetention(app);
  app.advance(31 * 86_400_000);
  await expireArchives(app.system, app.system.sources.get('orders'), new AbortController().signal);
}

/** The bucket's address through a proxy that hangs up in place of the first answer. */
async function losingFirstAnswer() {
  let isFirst = true;
  const proxy = net.createServer((caller) => {
    const upstream = net.connect(Number(new URL(bucket).port), '127.0.0.1');
    for (const socket of [caller, upstream]) socket.on('error', () => caller.destroy());
    caller.pipe(upstream);
    if (isFirst) upstream.once('data', () => caller.destroy());
    else upstream.pipe(caller);
    isFirst = false;
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void proxy.close());
  return `http://127.0.0.1:${proxy.address().port}/archive`;
}

test('rows are archived in the bucket, found, restored from it, and expire there', async () => {
  const app = await attachOrders(
    { retention: { keep: '7d', keepArchive: '30d' } },
    { archive: { s3: { url: `${bucket}/kept/`, ...credentials } } },
  );
  const { sql, add } = app.orders;
  await add(500, { ...sentDaysAgo(9), aggregate_id: "'order-' || n", payload: `'{ "total" : 1.10 }'` });
  const rows = () => sql`select outbox::text from outbox order by id`.values();
  const before = await rows();

  const done = await runOperation(app, purge);

  expect(await rows()).toEqual([]);
  const chunks =
    await app.storeSql`select data, 'kept/' || object_name as key from archive_chunks order by 2`;
  expect(chunks).toEqual((await objectsUnder('kept')).sort().map((key) => ({ data: null, key })));
  expect((await findArchived(app.viewer, { name: 'orders', find: 'order-499' })).items).toMatchObject([
    { id: '499' },
  ]);
  await runOperation(app, { kind: 'restore', select: { operation: done.id } });
  expect(await rows()).toEqual(before);

  await expireAll(app);
  expect(await objectsUnder('kept')).toEqual([]);
});

test('an upload whose answer was lost expires with its operation', async () => {
  const app = await attachOrders(
    { retention: { keep: '7d', keepArchive: '30d' } },
    { archive: { s3: { url: `${await losingFirstAnswer()}/lost`, ...credentials } } },
  );
  await app.orders.add(3, sentDaysAgo(9));

  await runOperation(app, purge);
  expect(await app.storeSql`select from archive_chunks`).toHaveLength(1);
  expect(await objectsUnder('lost')).toHaveLength(2);

  await expireAll(app);
  expect(await objectsUnder('lost')).toEqual([]);
  expect(await app.storeSql`select from bucket_objects`).toHaveLength(0);
});

test('with a wrong secret nothing is deleted, and the operation says why', async () => {
  const app = await attachOrders(
    {},
    { archive: { s3: { url: `${bucket}/refused`, ...credentials, secretAccessKey: 'wrong' } } },
  );
  await app.orders.add(3, sentDaysAgo(9));

  const { statusReason } = await awaitOperation(
    app,
    await approve(app, await dryRun(app, purge)),
    ({ statusReason }) => statusReason !== null,
  );

  expect(statusReason).toContain('The archive cannot be written: the bucket answered 403');
  expect(await app.orders.statuses()).toEqual({ sent: 3 });
});
