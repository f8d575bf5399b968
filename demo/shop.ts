// The writers. Each changes a business row and adds its event in one transaction, and none talks to the broker.
import type { Sql } from 'postgres';
import { addEvent } from './outbox';

export type Basket = { email: string; amountCents: number; currency: string };
export type Order = Basket & { orderId: string };

export function placeOrder(sql: Sql, basket: Basket): Promise<Order> {
  return sql.begin(async (transaction) => {
    const [{ id }] = await transaction<[{ id: string }]>`
      insert into orders.orders (email, amount_cents, currency)
      values (${basket.email}, ${basket.amountCents}, ${basket.currency})
      returning id`;
    const order = { orderId: id, ...basket };
    await addEvent(transaction, 'orders', 'OrderPlaced', order);
    return order;
  });
}

export function authorizePayment(sql: Sql, { orderId, amountCents, currency }: Order): Promise<void> {
  return sql.begin(async (transaction) => {
    await transaction`insert into payments.payments (order_id) values (${orderId})`;
    await addEvent(transaction, 'payments', 'PaymentAuthorized', { orderId, amountCents, currency });
  });
}

export function capturePayment(sql: Sql, { orderId, amountCents, currency }: Order): Promise<void> {
  return sql.begin(async (transaction) => {
    await transaction`update payments.payments set status = 'captured' where order_id = ${orderId}`;
    await addEvent(transaction, 'payments', 'PaymentCaptured', { orderId, amountCents, currency });
  });
}

export function markOrderPaid(sql: Sql, { orderId, amountCents, currency }: Order): Promise<void> {
  return sql.begin(async (transaction) => {
    await transaction`update orders.orders set status = 'paid' where id = ${orderId}`;
    await addEvent(transaction, 'orders', 'OrderPaid', { orderId, amountCents, currency });
  });
}

export function createShipment(sql: Sql, { orderId, email }: Order): Promise<void> {
  return sql.begin(async (transaction) => {
    await transaction`insert into shipping.shipments (order_id) values (${orderId})`;
    await addEvent(transaction, 'shipping', 'ShipmentCreated', { orderId, email });
  });
}

export function dispatchShipment(sql: Sql, { orderId, email }: Order): Promise<void> {
  return sql.begin(async (transaction) => {
    await transaction`update shipping.shipments set status = 'dispatched' where order_id = ${orderId}`;
    await addEvent(transaction, 'shipping', 'ShipmentDispatched', { orderId, email });
  });
}
