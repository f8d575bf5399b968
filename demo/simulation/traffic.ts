import { randomInt } from 'node:crypto';
import type { Sql } from 'postgres';
import { addEvent } from '@/demo/outbox';
import type { Service } from '@/demo/schema';
import {
  authorizePayment,
  type Basket,
  capturePayment,
  createShipment,
  dispatchShipment,
  markOrderPaid,
  placeOrder,
} from '@/demo/shop';
import { currencies } from './faults';

export const ordersPerMinute = 20;

/** What each service announces about an order, in order. */
export const eventTypes: Record<Service, [string, string]> = {
  orders: ['OrderPlaced', 'OrderPaid'],
  payments: ['PaymentAuthorized', 'PaymentCaptured'],
  shipping: ['ShipmentCreated', 'ShipmentDispatched'],
};

function anyBasket(): Basket {
  return {
    email: `customer${randomInt(1, 4000)}@example.com`,
    amountCents: randomInt(500, 25_000),
    currency: currencies[randomInt(currencies.length)] ?? 'EUR',
  };
}

/** Takes one customer from the checkout to the carrier. */
export async function serveCustomer(sql: Sql): Promise<void> {
  const order = await placeOrder(sql, anyBasket());
  for (const step of [authorizePayment, capturePayment, markOrderPaid, createShipment, dispatchShipment]) {
    await step(sql, order);
  }
}

/** Writes an event that the broker will refuse, and then a valid event of the same order, which waits behind it. */
export async function poison(sql: Sql, service: Service): Promise<void> {
  const { orderId, amountCents, currency } = await placeOrder(sql, anyBasket());
  const [first, second] = eventTypes[service];
  await sql.begin(async (transaction) => {
    await addEvent(transaction, service, first, { orderId, amountCents: 'NaN', currency });
    await addEvent(transaction, service, second, { orderId, amountCents, currency });
  });
}
