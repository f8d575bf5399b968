import { expect, test, vi } from 'vitest';
import { maskerFor } from '@/core/masking/masker';
import { createDatabase } from '@/test/support/database';
import { createOrders, ordersMapping } from '@/test/support/orders';
import { attach } from '@/test/support/triage';
import { findMessages } from './find-messages';

async function finder(source) {
  const { viewer } = await attach(source);
  const ask = (find, within = 'contents', cursor = undefined) =>
    findMessages(viewer, { name: 'orders', find, in: within, cursor });
  /** Each match as `id place`. */
  const places = async (find, within) =>
    (await ask(find, within)).items.map(({ id, matches }) => `${id} ${matches[0].place}`).sort();
  return { ask, places };
}

test('a pasted text is found in any state, and the answer says as what', async () => {
  const orders = await createOrders();
  await orders.sql.unsafe(String.raw`
    alter table outbox add correlation text, add invoice_no bigint;
    insert into outbox (id, status, aggregate_id, correlation, invoice_no, payload, headers, last_error) values
    (8518, 'dead', 'order-77', null, null, '{"total": 85.18}', null, 'after 8518ms'),
    (1, 'sent', '8518', null, null, '{}', null, null),
    (2, 'odd', 'order-8518', null, null, '{}', null, null),
    (3, 'pending', null, 'a3bb189e-8bf9-3888-9912-ace4e6543002', 9001, '{"lines": [{"order": 1}, {"order": 8518}]}', null, null),
    (4, 'sent', null, null, null, '{"note": "see\n8518.", "url": "a\/b\/7", "city": "\u6771\u4eac"}', '{"X-Request": "REQ-1"}', null),
    (5, 'sent', '85180', null, null, '{"8518": "a3bb189e-8518-3888-9912-ace4e6543002", "price": 8518.5}', null, null)`);
  const columns = { ...ordersMapping.columns, correlationId: 'correlation' };
  const { ask, places } = await finder({ ...orders.source, columns });
  await orders.sql`update outbox set message_id = 'ffffffff-0000-4000-8000-00000000000f' where id = 1`;

  expect(await places('8518', 'ids')).toEqual(['1 aggregate', '8518 id']);
  expect(await places('A3BB189E-8BF9-3888-9912-ACE4E6543002', 'ids')).toEqual(['3 correlationId']);
  expect(await places('{FFFFFFFF-0000-4000-8000-00000000000F}', 'ids')).toEqual(['1 messageId']);
  const expected = {
    '#8518': ['1 aggregate', '2 aggregate', '3 payload.lines.1.order', '4 payload.note'],
    'req-1': ['4 headers.X-Request'],
    9001: ['3 invoice_no'],
    'a/b/7': ['4 payload.url'],
    東京: ['4 payload.city'],
    851: [],
    "'; (%_\\": [],
  };
  for (const [text, found] of Object.entries(expected)) expect(await places(text), text).toEqual(found);
  expect(await ask('see')).toEqual({
    items: [
      expect.objectContaining({
        state: 'sent',
        matches: [{ field: 'payload', place: 'payload.note', value: 'see\n8518.', whole: false }],
      }),
    ],
    more: false,
    nextCursor: null,
    notSearched: [],
  });
  await expect(ask('x'.repeat(501))).rejects.toThrow('500 characters');
  await expect(ask('a', 'contents', 'nonsense')).rejects.toMatchObject({ code: 'invalid-input' });
});

test("bytes, malformed JSON, a composite key and a state's own table are searched too", async () => {
  const { url } = await createDatabase(String.raw`
    create table t (queue text, n int, body bytea, primary key (queue, n));
    create table t_dead (id int primary key, body text);
    insert into t values ('a', 1, convert_to('{"who": "Zoë", "ref": "R-7"}', 'UTF8')), ('a', 2, '\xff00' || 'R-7'::bytea);
    insert into t_dead values (1, '{"ref":"R-7",50}')`);
  const { places } = await finder({
    url,
    table: 't',
    columns: { payload: 'body' },
    states: { pending: 'true', dead: { table: 't_dead', columns: { payload: 'body' } } },
  });
  expect(await places('r-7')).toEqual(['1 payload', '["a","1"] payload.ref', '["a","2"] payload']);
  expect(await places('zoë')).toEqual(['["a","1"] payload.who']);
});

test('a right guess at a masked value gets the same answer as a wrong one', async () => {
  const orders = await createOrders({ masking: { paths: ['aggregate', 'payload.customer.name', 'memo'] } });
  await orders.sql`alter table outbox add memo text, add api_token text`;
  await orders.add(120, {
    aggregate_id: "'Zq7'",
    memo: "'Zq7'",
    api_token: "'Zq7'",
    last_error: "'amqp://relay:Zq7@broker.invalid refused'",
    headers: `'[{"key": "Authorization", "value": "Zq7"}]'`,
    payload: `('{"email": "Zq7@example.com", "order": "A' || n || '", "customer": {"name": "Zq7"}, "phone": "Zq7"}')::json`,
  });
  const { ask, places } = await finder(orders.source);
  for (const within of ['ids', 'contents'])
    for (const [right, wrong] of [
      ['Zq7', 'Zq8'],
      ['Zq7@example.com', 'Zq8@example.com'],
    ])
      expect(await ask(right, within)).toEqual({ ...(await ask(wrong, within)), items: [] });
  expect((await ask('Zq7')).notSearched).toEqual(['Masking hides the aggregate, so it cannot be searched.']);
  expect((await ask('Zq7@example.com')).notSearched).toEqual([
    expect.stringContaining('Text like this is masked'),
  ]);
  expect(await places('masked')).toEqual([]);
  // It stands between two masked values.
  expect(await places('A7')).toEqual(['7 payload.order']);
  const many = await ask('refused');
  expect([many.items.length, many.more, many.nextCursor]).toEqual([50, true, null]);
  expect(JSON.stringify(many)).not.toContain('Zq7');
});

test('a secret that many rows share is not masked in them all, which would show in the time', async () => {
  const orders = await createOrders();
  await orders.add(3000, { headers: `'{"authorization": "Zq7"}'` });
  const { viewer } = await attach(orders.source);
  const masked = vi.spyOn(maskerFor(viewer.sources.get('orders').settings), 'field');
  for (const find of ['Zq7', 'Zq7 x']) {
    masked.mockClear();
    expect(await findMessages(viewer, { name: 'orders', find, in: 'contents' })).toMatchObject({
      items: [],
      nextCursor: null,
    });
    expect(masked.mock.calls.filter(([field]) => field === 'headers')).toHaveLength(40);
  }
});

test('it says when a value was too long to be searched whole', async () => {
  const orders = await createOrders();
  await orders.add(1, {
    payload: `json_build_object('first', 'A1', 'filler', repeat('x', 300000), 'last', 'A2')`,
  });
  const { ask } = await finder(orders.source);
  const notSearched = [expect.stringContaining('In 1 message, only the first 262,144 characters')];
  expect(await ask('A1')).toMatchObject({ items: [{ id: '1' }], notSearched });
  for (const text of ['A2', 'A3']) expect(await ask(text)).toMatchObject({ items: [], notSearched });
});

test('a search that runs out of time says so, and goes on to find every row', async () => {
  const orders = await createOrders();
  await orders.add(150, { aggregate_id: "case when n in (2, 149) then 'wanted' else 'other' end" });
  await orders.sql`create function slowly(value text) returns text language sql as 'select value from pg_sleep(0.003)'`;
  const columns = { ...ordersMapping.columns, aggregate: 'slowly(aggregate_id)' };
  const { ask } = await finder({ ...orders.source, columns, searchTimeout: '400ms' });

  expect((await ask('wanted', 'ids')).notSearched).toContainEqual(
    expect.stringContaining('by aggregate ran out of time'),
  );
  const answers = [await ask('wanted')];
  while (answers.at(-1).nextCursor) answers.push(await ask('wanted', 'contents', answers.at(-1).nextCursor));
  expect(answers.length).toBeGreaterThan(1);
  expect(new Set(answers.flatMap(({ items }) => items.map(({ id }) => id)))).toEqual(new Set(['149', '2']));
});
