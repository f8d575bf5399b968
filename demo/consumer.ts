import type { Sql } from 'postgres';
import type { Message } from './outbox';

const stepAfter: Record<string, string> = { OrderPaid: 'paid', ShipmentDispatched: 'shipped' };

/** Applies a message once, however often it arrives: the inbox row and the effect commit together. */
export function consume(sql: Sql, { id, type, payload }: Message): Promise<void> {
  return sql.begin(async (transaction) => {
    const { count } = await transaction`
      insert into fulfilment.inbox (message_id) values (${id}) on conflict do nothing`;
    if (count === 0) return;
    // Order holds within one outbox but not between them, so a late event must not move a saga back.
    await transaction`
      insert into fulfilment.sagas as saga (order_id, step)
      values (${payload.orderId}, ${stepAfter[type] ?? 'placed'})
      on conflict (order_id) do update
      set step = greatest(saga.step, excluded.step),
          step_since = case when excluded.step > saga.step then now() else saga.step_since end,
          events_applied = saga.events_applied + 1`;
  });
}
