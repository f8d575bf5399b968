import { describe, expect, test } from 'vitest';
import { createDatabase } from '@/test/support/database';
import { consume } from './consumer';
import { PermanentError } from './outbox';
import { backoffMs, relayBatch, relayDefaults } from './relay';
import { schema } from './schema';
import { markOrderPaid, placeOrder } from './shop';

const basket = { email: 'customer@example.com', amountCents: 1200, currency: 'EUR' };

async function createShop() {
  const { sql } = await createDatabase(schema);
  return {
    sql,
    buy: async () => markOrderPaid(sql, await placeOrder(sql, basket)),
    relay: (publish, settings) =>
      relayBatch({ ...relayDefaults, firstRetryMs: 0, sql, service: 'orders', publish, ...settings }),
    rows: () => sql`select status, attempt_count, last_error from orders.outbox order by id`.values(),
  };
}

const fail = (error) => () => Promise.reject(error);

test('an order is not stored if its event cannot be', async () => {
  const { sql } = await createShop();
  await sql`alter table orders.outbox add check (false)`;
  await expect(placeOrder(sql, basket)).rejects.toThrow('violates check constraint');
  expect(await sql`select from orders.orders`).toHaveLength(0);
});

describe('the relay', () => {
  test('shares an outbox with others: each message goes once, in the order of its aggregate', async () => {
    const { buy, relay, rows } = await createShop();
    await Promise.all(Array.from({ length: 40 }, buy));
    const published = {};
    const publish = async ({ type, payload }) => void (published[payload.orderId] ??= []).push(type);
    async function drain() {
      while ((await rows()).some(([status]) => status !== 'sent')) await relay(publish, { batchSize: 3 });
    }
    await Promise.all([drain(), drain(), drain(), drain()]);
    expect(Object.values(published)).toEqual(Array(40).fill(['OrderPlaced', 'OrderPaid']));
  });

  test('gives up after its attempts, and the dead row holds up its own aggregate only', async () => {
    const { buy, relay, rows } = await createShop();
    await buy();
    await buy();
    const publish = ({ payload }) =>
      payload.orderId === '1' ? Promise.reject(new Error('down')) : Promise.resolve();
    while ((await relay(publish)) > 0);
    expect(await rows()).toEqual([
      ['dead', 6, 'down'],
      ['pending', 0, null],
      ['sent', 1, null],
      ['sent', 1, null],
    ]);
  });

  test('waits before it tries again, and does not try a refused message again', async () => {
    const { sql, buy, relay, rows } = await createShop();
    await buy();
    await relay(fail(new Error('down')), { firstRetryMs: 3_600_000 });
    expect(await relay(fail(new Error('too early')))).toBe(0);
    await sql`update orders.outbox set next_attempt_at = now()`;
    await relay(fail(new PermanentError('refused')));
    expect((await rows())[0]).toEqual(['dead', 2, 'refused']);
  });

  test('takes over a lapsed lease, and the late relay cannot overwrite the outcome', async () => {
    const { sql, buy, relay, rows } = await createShop();
    await buy();
    await relay(async () => {
      expect(await relay(async () => {})).toBe(0);
      await sql`update orders.outbox set lease_until = now() - interval '1 second' where status = 'processing'`;
      await relay(async () => {});
      throw new Error('too late');
    });
    expect((await rows())[0]).toEqual(['sent', 2, null]);
  });

  test('buries a message whose every attempt has crashed a relay', async () => {
    const { sql, buy, relay, rows } = await createShop();
    await buy();
    await sql`update orders.outbox set status = 'processing', attempt_count = 6, lease_until = now() where id = 1`;
    await relay(async () => {});
    expect((await rows())[0]).toEqual(['dead', 7, 'The lease lapsed during the last attempt']);
  });

  test('spreads its retries over the second half of a doubling interval', () => {
    const delays = Array.from({ length: 200 }, () => backoffMs(1000, 4));
    expect(delays.filter((delay) => delay < 4000 || delay > 8000)).toEqual([]);
    expect(new Set(delays).size).toBeGreaterThan(100);
  });
});

test('the consumer applies a duplicate once, and a late event does not move its saga back', async () => {
  const { sql } = await createShop();
  const message = (type) => ({ id: crypto.randomUUID(), type, payload: { orderId: '7' } });
  const dispatched = message('ShipmentDispatched');
  await Promise.all([consume(sql, dispatched), consume(sql, dispatched)]);
  await consume(sql, message('OrderPaid'));
  expect(await sql`select step, events_applied from fulfilment.sagas`.values()).toEqual([['shipped', 2]]);
});
