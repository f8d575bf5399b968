import { spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { connect } from 'amqplib';
import { buildSync } from 'esbuild';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { demoMapping } from '@/cli/demo/config';
import { consume } from '@/demo/consumer';
import { rabbitConsumer, rabbitPublisher } from '@/demo/rabbitmq';
import { relayBatch, relayDefaults } from '@/demo/relay';
import { schema } from '@/demo/schema';
import { placeOrder } from '@/demo/shop';
import { scratchFolder, startCommand, tokenFor, writeConfig } from '@/test/support/console-process';
import { createDatabase, uniqueName } from '@/test/support/database';
import { startRabbitmq } from './rabbitmq-server';

const crashingProcess = path.join(scratchFolder(), 'crashing-process.mjs');
let broker;

beforeAll(async () => {
  buildSync({
    entryPoints: [path.join(import.meta.dirname, 'crashing-process.ts')],
    outfile: crashingProcess,
    bundle: true,
    platform: 'node',
    format: 'esm',
    banner: { js: "const require = (await import('node:module')).createRequire(import.meta.url);" },
  });
  broker = await startRabbitmq();
}, 180_000);
afterAll(() => broker?.remove());

/** A shop whose consumer listens on a queue of its own. `received` has every delivery, duplicates included. */
async function openShop() {
  const { url, sql } = await createDatabase(schema);
  const queue = uniqueName('orders');
  const received = [];
  let hasSeenEnd = false;
  const consumer = await rabbitConsumer(broker.url, queue, async (message) => {
    if (message.type === 'End') return void (hasSeenEnd = true);
    await consume(sql, message);
    received.push(message);
  });
  const { publish, close } = rabbitPublisher(broker.url, queue);
  onTestFinished(() => Promise.all([consumer.close(), close()]));
  const basket = { email: 'a@example.com', amountCents: 100, currency: 'EUR' };
  return {
    url,
    sql,
    publish,
    received,
    placeOrders: (count) => Promise.all(Array.from({ length: count }, () => placeOrder(sql, basket))),
    /** Returns how often the process was killed. */
    async runCrashing(role) {
      const args = [crashingProcess, role, url, broker.url, queue, '500'];
      for (let crashes = 0; ; crashes += 1) {
        const [code, signal] = await once(spawn(process.execPath, args, { stdio: 'inherit' }), 'exit');
        if (code === 0) return crashes;
        expect(signal).toBe('SIGKILL');
      }
    },
    /** The queue keeps its order, so once a last message has come through, nothing else is on its way. */
    async tally() {
      await publish({ id: crypto.randomUUID(), type: 'End', payload: {} });
      await expect.poll(() => hasSeenEnd).toBe(true);
      const [counts] = await sql`
        select count(*)::int as orders, count(*) filter (where order_id is null)::int as lost,
          count(*) filter (where events_applied = 1)::int as "appliedOnce"
        from orders.orders left join fulfilment.sagas on order_id = id`;
      return { ...counts, duplicated: received.length - new Set(received.map(({ id }) => id)).size };
    },
  };
}

test('with a crash at every fifth of 500 orders, two writes lose 100 and the outbox duplicates 100', async () => {
  const [direct, outbox] = await Promise.all([openShop(), openShop()]);
  await outbox.placeOrders(500);
  expect(await Promise.all([direct.runCrashing('writeTwice'), outbox.runCrashing('relay')])).toEqual([
    100, 100,
  ]);

  expect(await direct.tally()).toEqual({ orders: 500, lost: 100, duplicated: 0, appliedOnce: 400 });
  expect(await outbox.tally()).toEqual({ orders: 500, lost: 0, duplicated: 100, appliedOnce: 500 });
  const messageIds = await outbox.sql`select message_id from orders.outbox`.values();
  expect(new Set(outbox.received.map(({ id }) => id))).toEqual(new Set(messageIds.flat()));
}, 300_000);

test('a message that reaches no queue is not taken for delivered', async () => {
  const queue = uniqueName('deleted');
  const { publish, close } = rabbitPublisher(broker.url, queue);
  const connection = await connect(broker.url);
  onTestFinished(() => Promise.all([close(), connection.close()]));
  const message = { id: crypto.randomUUID(), type: 'OrderPlaced', payload: {} };
  await publish(message);
  await (await connection.createChannel()).deleteQueue(queue);
  await expect(publish(message)).rejects.toThrow('has no queue named');
});

test('`demo --rabbitmq` delivers its orders through the broker', async () => {
  const args = ['--data-dir', scratchFolder()];
  const demo = await startCommand(['demo', ...args, '--rabbitmq', broker.url]);
  const connection = await connect(broker.url);
  onTestFinished(() => Promise.all([demo.stop(), connection.close()]));
  const channel = await connection.createChannel();
  const overheard = [];
  await channel.consume('outbox-console-demo', ({ properties }) => overheard.push(properties), {
    noAck: true,
  });
  await expect.poll(() => overheard[0]).toMatchObject({ deliveryMode: 2, contentType: 'application/json' });
});

test('the dashboard shows a stopped broker, and after a replay every order is applied once', async () => {
  const shop = await openShop();
  const source = { url: shop.url, table: 'orders.outbox', ...demoMapping, sampling: { interval: '500ms' } };
  const { args } = await writeConfig({ orders: source });
  const server = await startCommand(['serve', ...args]);
  const [operator, approver] = (
    await Promise.all([tokenFor(args, 'operator'), tokenFor(args, 'approver')])
  ).map(server.api);
  const relay = {
    ...relayDefaults,
    sql: shop.sql,
    service: 'orders',
    publish: shop.publish,
    firstRetryMs: 100,
  };
  let relaying = true;
  const relayed = (async () => {
    while (relaying) if ((await relayBatch(relay)) === 0) await sleep(50);
  })();
  onTestFinished(() => ((relaying = false), Promise.all([relayed, server.stop()])));
  const get = async (route) => (await operator('GET', route)).body;

  await shop.placeOrders(100);
  await expect.poll(() => shop.received.length).toBe(100);
  await expect
    .poll(() => get('/sources/orders'))
    .toMatchObject({ backlog: { value: 0 }, dead: { value: 0 } });

  await broker.stop();
  await shop.placeOrders(150);
  await expect
    .poll(() => get('/sources/orders'))
    .toMatchObject({
      dead: { value: 150, quality: 'exact' },
      findings: expect.arrayContaining([expect.objectContaining({ code: 'dead-growing' })]),
    });
  const { items: causes } = await get('/sources/orders/causes');
  expect(causes).toMatchObject([{ count: 150, template: expect.stringContaining('ECONNREFUSED') }]);

  await broker.start();
  const select = { cause: causes[0].id };
  const { id } = (await operator('POST', '/operations', { source: 'orders', kind: 'replay', select })).body;
  await expect.poll(() => get(`/operations/${id}`)).toMatchObject({ status: 'previewed' });
  await operator('POST', `/operations/${id}/submit`, { reason: 'The broker is back' });
  await approver('POST', `/operations/${id}/approve`, {});
  await expect
    .poll(() => get(`/operations/${id}`))
    .toMatchObject({ status: 'completed', counts: { applied: 150 } });
  await expect
    .poll(() => get('/sources/orders'))
    .toMatchObject({ backlog: { value: 0 }, dead: { value: 0 } });
  await expect.poll(() => shop.sql`select from orders.outbox where status <> 'sent'`).toHaveLength(0);

  expect(await shop.tally()).toMatchObject({ orders: 250, lost: 0, appliedOnce: 250 });
}, 180_000);
