// A process that is killed at the worst moment of every fifth order. The test starts it again until it finishes.
import { setTimeout as sleep } from 'node:timers/promises';
import postgres from 'postgres';
import { rabbitPublisher } from '@/demo/rabbitmq';
import { relayBatch, relayDefaults } from '@/demo/relay';

const [role, databaseUrl, brokerUrl, queue, orders] = process.argv.slice(2);
const sql = postgres(databaseUrl, { max: 1, fetch_types: false });
const { publish, close } = rabbitPublisher(brokerUrl, queue);
const count = async (rows) => (await sql.unsafe(`select count(*)::int from ${rows}`))[0].count;

function crashAtEveryFifth(orderId) {
  if (Number(orderId) % 5 === 0) process.kill(process.pid, 'SIGKILL');
}

/** Commits the order, then tells the broker. The crash falls between the two. */
async function writeTwice() {
  for (let placed = await count('orders.orders'); placed < Number(orders); placed += 1) {
    const [{ id }] = await sql`
      insert into orders.orders (email, amount_cents, currency) values ('a@example.com', 100, 'EUR') returning id`;
    crashAtEveryFifth(id);
    await publish({ id: crypto.randomUUID(), type: 'OrderPlaced', payload: { orderId: id } });
  }
}

/** The reference relay. The crash falls between the broker's confirm and the row's update, on a first attempt. */
async function relay() {
  async function publishAndCrash(message) {
    const isFirstAttempt = await count(
      `orders.outbox where message_id = '${message.id}' and attempt_count = 1`,
    );
    await publish(message);
    if (isFirstAttempt) crashAtEveryFifth(message.payload.orderId);
  }
  // One row at a time, so that a crash duplicates that row and not the rest of a batch.
  const settings = {
    ...relayDefaults,
    sql,
    service: 'orders',
    batchSize: 1,
    leaseMs: 500,
    publish: publishAndCrash,
  };
  while ((await count(`orders.outbox where status in ('pending', 'processing')`)) > 0) {
    if ((await relayBatch(settings)) === 0) await sleep(50);
  }
}

const roles = { writeTwice, relay };
await roles[role]();
await Promise.all([close(), sql.end()]);
