import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { bindingOf } from '@/core/sources/binding';
import { sourcesOf } from '@/test/support/attach';
import { quickReading } from '@/test/support/health';
import { createOrders } from '@/test/support/orders';

const settingsOf = (source) => sourcesOf(stringify({ sources: { orders: source } })).orders;
const times = { createdAt: 'occurred_at', dueAt: 'next_attempt_at' };

async function countsOf(source) {
  const { backlog, figures } = await quickReading(source);
  return { backlog: backlog.value, scheduled: figures.scheduled.value };
}

test('a future due time is a schedule only where the mapping shows that the row was never tried', async () => {
  const orders = await createOrders();
  const later = { next_attempt_at: "now() + interval '1 hour'" };
  await orders.add(1, later);
  await orders.add(2, { ...later, attempt_count: 1 });
  await orders.add(4, { ...later, last_error: "'rate limited'" });
  await orders.add(8, { ...later, last_error: "''", published_at: 'now()' });
  const withoutError = await orders.roleUrl('select (id, status, occurred_at, next_attempt_at) on outbox');
  const cases = [
    [0, { columns: times }],
    [13, { columns: { ...times, attempts: 'attempt_count' } }],
    [11, { columns: { ...times, error: 'last_error' } }],
    [9, { columns: { ...times, attempts: 'attempt_count', error: 'last_error' } }],
    [0, { columns: { ...times, error: 'last_error' }, url: withoutError }],
    [0, { columns: { ...times, error: 'no_such_column' } }],
    [15, { columns: times, neverTried: true }],
    [7, { neverTried: 'published_at is null' }],
  ];
  for (const [scheduled, settings] of cases)
    expect(await countsOf({ ...orders.source, ...settings })).toEqual({ backlog: 15 - scheduled, scheduled });
});

test('`neverTried` voids no approval', () => {
  const source = { url: 'postgres://db/shop', table: 'outbox' };
  const bindings = [source, { ...source, neverTried: true }].map((one) =>
    bindingOf({ secret: 'secret' }, settingsOf(one)),
  );
  expect(bindings[1]).toEqual(bindings[0]);
});
