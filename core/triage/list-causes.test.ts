import { expect, test } from 'vitest';
import { runOperation } from '@/test/support/operations';
import { createOrders } from '@/test/support/orders';
import { attach } from '@/test/support/triage';
import { listCauses } from './list-causes';

const dead = (error) => ({ status: "'dead'", last_error: error });

test('causes carry their count, times, types and an example, and open exactly their rows', async () => {
  const orders = await createOrders();
  await orders.add(2500, {
    ...dead(`case when n % 500 = 0 then 'HTTP 401' else 'HTTP 503' end || ' for ' || gen_random_uuid()`),
    event_type: "case when n % 5 = 0 then 'B' else 'A' end",
    occurred_at: "timestamptz '2026-01-01 00:00Z' + n * interval '1 second'",
  });
  await orders.add(
    3,
    dead(
      `'Traceback (most recent call last):' || repeat(E'\\n  File "a.py", line 1\\n    f()', 20000 * n) || E'\\nKeyError: ' || n`,
    ),
  );
  await orders.add(2, dead('null'));
  await orders.add(1, { attempt_count: 1, last_error: "'login failed, password=hunter2'" });
  const { viewer, ids } = await attach(orders.source);

  const { items, rows, quality } = await listCauses(viewer, { name: 'orders' });
  expect([rows, quality]).toEqual([2505, 'exact']);
  expect(items.map(({ template, count }) => [template, count])).toEqual([
    ['HTTP 503 for <*>', 2495],
    ['HTTP 401 for <*>', 5],
    ['KeyError: <*>', 3],
    ['No error recorded', 2],
  ]);
  expect(items[0]).toMatchObject({
    firstSeen: '2026-01-01T00:00:01.000000Z',
    lastSeen: '2026-01-01T00:41:39.000000Z',
    byCreation: true,
    types: [
      { type: 'A', count: 2000 },
      { type: 'B', count: 495 },
    ],
    example: { id: '1', errorLine: expect.stringMatching(/^HTTP 503 for \w{8}-/) },
  });
  expect(await ids({ state: 'dead', cause: items[1].id, limit: 2 })).toEqual([
    '500',
    '1000',
    '1500',
    '2000',
    '2500',
  ]);
  expect((await listCauses(viewer, { name: 'orders', q: 'type:A' })).items).toMatchObject([{ count: 2000 }]);
  await orders.sql`update outbox set published_at = '2026-02-01 00:00+00' where event_type = 'B'`;
  expect((await listCauses(viewer, { name: 'orders', q: 'type:B' })).items[0]).toMatchObject({
    lastSeen: '2026-02-01T00:00:00.000000Z',
    byCreation: false,
  });
  expect((await listCauses(viewer, { name: 'orders', state: 'retrying' })).items).toMatchObject([
    { template: 'login failed, password=<*>', example: { errorLine: 'login failed, password=[masked]' } },
  ]);
});

test('a second viewer, on any replica, costs the source nothing until the reading is old', async () => {
  const orders = await createOrders();
  await orders.add(2, dead("'a'"));
  const { viewer, operator, replica, advance } = await attach(orders.source);
  const first = await listCauses(viewer, { name: 'orders' });

  await orders.sql`alter table outbox rename to away`;
  expect(await listCauses(operator, { name: 'orders' })).toEqual(first);
  expect(await listCauses(await replica(), { name: 'orders' })).toEqual(first);

  await orders.sql`alter table away rename to outbox`;
  await orders.add(1, dead("'a'"));
  expect((await listCauses(viewer, { name: 'orders', since: viewer.now().toISOString() })).rows).toBe(3);
  await orders.add(1, dead("'a'"));
  advance(11 * 60_000);
  expect((await listCauses(viewer, { name: 'orders' })).rows).toBe(4);
});

test('among more causes than there is room for, a large one is still found, as a lower bound', async () => {
  const orders = await createOrders();
  await orders.add(6500, dead("'no ' || translate(n::text, '0123456789', 'ghijklmnop')"));
  await orders.add(10, dead("'late'"));
  const { items, rows, quality } = await listCauses((await attach(orders.source)).viewer, { name: 'orders' });
  expect([items.length, items[0].template, items[0].count, rows, quality]).toEqual([
    100,
    'late',
    10,
    6510,
    'atLeast',
  ]);
});

test('a replay takes the rows that the list shows for a cause and a filter, and the causes then drop them', async () => {
  const orders = await createOrders();
  await orders.add(12, { ...dead("'HTTP ' || 401 + n % 2 * 102 || ' for order ' || n"), attempt_count: 'n' });
  const contexts = await attach(orders.source);
  const causes = async () => (await listCauses(contexts.viewer, { name: 'orders' })).items;
  const { id } = (await causes()).find(({ template }) => template.includes('503'));
  const select = { state: 'dead', cause: id, q: 'attempts:>6' };
  expect(await contexts.ids(select)).toEqual(['7', '9', '11']);

  await runOperation(contexts, { source: 'orders', kind: 'replay', select });
  expect(await contexts.ids({ state: 'pending' })).toEqual(['7', '9', '11']);
  expect(await causes()).toMatchObject([{ count: 6 }, { id, count: 3 }]);
});
