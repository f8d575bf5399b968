import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createDatabase, fixture } from '@/test/support/database';
import { createOrders, ordersMapping } from '@/test/support/orders';
import { attach, settingsWith } from '@/test/support/triage';
import { countMessages } from './count-messages';
import { getMessage } from './get-message';
import { maskerFor } from '@/core/masking/masker';
import { suggestFilters } from './suggest-filters';

test('each kind of term picks its rows, in a list and in a count', async () => {
  const orders = await createOrders();
  await orders.sql.unsafe(String.raw`
    insert into outbox (id, status, event_type, aggregate_id, attempt_count, occurred_at, last_error, payload, headers) values
    (1, 'dead', 'OrderPaid', '42', 5, now() - interval '3 hours', 'Read TIMEOUT', '{"customer":{"id":7},"total":1.10}', '{"tenant":"a"}'),
    (2, 'dead', 'OrderPaid', '420', 3, now() - interval '2 hours', '100% full', '{"customer":{"id":"7"},"items":[{"sku":"x"}]}', null),
    (3, 'dead', null, null, 1, now(), null, '{"customer":{"id":9007199254740993},"note":"a\u0000b"}', null),
    (4, 'sent', 'OrderPaid', '42', 1, now(), null, '{}', null)`);
  const { ids, viewer } = await attach(orders.source);
  const expected = {
    'type:OrderPaid aggregate:42 error:timeout attempts:>3 age:>1h payload.customer.id:7': '1',
    '-type:OrderPaid': '3',
    '-error:timeout': '2 3',
    'error:%': '2',
    'error:_': '',
    'attempts:<=3 age:<1h': '3',
    'created:<2000-01-01': '',
    'payload.customer.id:7': '1 2',
    'payload.customer.id:9007199254740993': '3',
    'payload.customer.id:9007199254740992': '',
    'payload.total:>1.09': '1',
    'payload.items[0].sku:x OR headers.tenant:a': '1 2',
    timeout: '1',
    '420': '2',
    'id:3': '3',
    'id:99999999999999999999 OR messageId:abc': '',
    [`type:"'; drop table outbox; --" OR payload."'}".a:"$1"`]: '',
  };
  for (const [q, rows] of Object.entries(expected)) {
    const found = await ids({ state: 'dead', q });
    expect(found.join(' '), q).toBe(rows);
    expect(await countMessages(viewer, { name: 'orders', state: 'dead', q })).toMatchObject({
      value: found.length,
      quality: 'exact',
    });
  }
  expect(await suggestFilters(viewer, { name: 'orders', state: 'dead' })).toEqual({
    types: ['OrderPaid'],
    paths: ['headers.tenant', 'payload.customer.id', 'payload.items.0.sku', 'payload.note', 'payload.total'],
  });
});

test('paths reach into JSON kept as text or bytes, beside rows that are not JSON', async () => {
  const { url } = await createDatabase(String.raw`
    create table t (id int primary key, body text, data bytea);
    insert into t values (1, '{"n": 1}', '{"n": 1}'), (2, 'plain "n"', '\x00ff'), (3, '[INFO] "n"', null)`);
  const { ids, list } = await attach({ url, table: 't', columns: { payload: 'body', headers: 'data' } });
  expect([await ids({ q: 'payload.n:1' }), await ids({ q: 'headers.n:1' })]).toEqual([['1'], ['1']]);
  await expect(list({ q: 'id:1 type:a' })).rejects.toThrow(
    'character 6: This source does not map `columns.type`',
  );
});

test('a filter on a masked value is refused', async () => {
  const { url } = await createDatabase(fixture('awkward-rows.sql'));
  const masking = { paths: ['payload.items[*].note', 'aggregate'] };
  const { list, ids } = await attach({ url, ...ordersMapping, masking });
  for (const q of [
    'payload.password:a',
    '-payload.user.credentials.pin:>5',
    'headers.Authorization:a',
    'payload.items.-1.note:a',
    'payload.to:ann@example.com',
    'payload.url:amqp://relay:guess@host',
    'payload.items:"[{\\"note\\":1}]"',
    'aggregate:=1+1',
    'error:"password=a"',
  ]) {
    await expect(list({ q }), q).rejects.toMatchObject({ code: 'invalid-input', message: /is masked/ });
  }
  expect(await ids({ q: '"=1+1"' })).toEqual([]);
});

test('no part of a masked stretch can be searched for, and the words around it can', async () => {
  const secret = 'Zq7Zq7Zq7';
  const errors = [
    `amqp://relay:${secret}@broker.invalid`,
    `amqp://relay:a/b@${secret}@broker.invalid`,
    `cut amqp://relay:${secret}`,
    `to ${secret}@example.com`,
    `to ${secret}.é+x@example.com`,
    `password=${secret}`,
    `Db_Password_2 = "a \\" ${secret}"`,
    `x-api-key: ${secret}`,
    `Authorization: Bearer ${secret}`,
    `sent Basic ${secret}==`,
    `sent eyJhbGciOiJIUzI1NiJ9.${secret}`,
    `Cookie: a=1; b=${secret}`,
    `{'secret': {'a': 1,\n 'b': '${secret}'}}`,
    `Key (phone)=(1 ${secret})`,
    `<pwd>a ${secret}</pwd>`,
    `s:5:"token";s:9:"a ${secret}"`,
    `-----BEGIN PRIVATE KEY-----\nab\n${secret}\n-----END`,
    `{"card  number": "a ${secret}"}`,
    `{"pass\\u0077ord": "${secret}"}`,
    `{"to": "${secret}\\u0040example.com"}`,
    `{"m": "a\\u003dpwd\\u003d${secret}"}`,
    `[{"name": "Authorization", "value": "${secret}"}]`,
    `token=1 password=pwd= x email=${secret}`,
  ];
  const texts = errors.flatMap((text) => [
    text,
    JSON.stringify({ message: text }),
    JSON.stringify(text).replaceAll('/', '\\/'),
  ]);
  const orders = await createOrders();
  await orders.sql`insert into outbox (status, last_error) select 'dead', unnest(${texts}::text[])`;
  await orders.add(1, {
    payload: `'{"h":{"Key":"apiKey","value":"${secret}"},"g":{"key":"a","value":"b"}}'`,
  });
  await orders.add(1, {
    last_error: `'refused: amqp://relay:${secret}@broker.invalid, then timeout'`,
  });
  const { ids, viewer } = await attach(orders.source);

  for (const id of await ids({ state: 'dead' })) {
    const { error } = await getMessage(viewer, { name: 'orders', id });
    expect.soft(error.text).not.toContain('Zq7');
  }
  for (const q of ['error:q7z', 'q7z', `payload.h.value:${secret}`])
    expect
      .soft(
        (await ids({ q })).map((id) => texts[id - 1] ?? id),
        q,
      )
      .toEqual([]);
  expect(await ids({ q: 'error:amqp error:broker.invalid error:refused error:timeout' })).toHaveLength(1);
  expect(await ids({ q: 'payload.g.value:b' })).toHaveLength(1);
});

test('nor can it in any jumble of keys, quotes and addresses', async () => {
  const piece = fc.constantFrom(
    ...[
      'password',
      'email',
      'Bearer ',
      'Cookie: ',
      'amqp://u:',
      '@',
      '@a.example',
      'eyJhbGciOiJI.',
      'a',
      '12',
    ],
    ...[
      '=',
      ': ',
      ':',
      ' ',
      '\n',
      '"',
      "'",
      '\\"',
      '{',
      '}',
      '(',
      ')',
      '<',
      '>',
      ',',
      '/',
      'pwd=',
      '"token":',
    ],
  );
  const around = fc.array(piece, { maxLength: 6 }).map((pieces) => pieces.join(''));
  const masker = maskerFor(settingsWith());
  const texts = fc
    .sample(fc.tuple(around, around), { seed: 1, numRuns: 4000 })
    .map(([before, after]) => `${before}Zq7Zq7${after}`)
    .flatMap((text) => [text, JSON.stringify({ message: text })])
    .filter((text) => !masker.text(text).includes('Zq7'));
  expect(texts.length).toBeGreaterThan(1000);
  const orders = await createOrders();
  await orders.sql`insert into outbox (last_error) select unnest(${texts}::text[])`;
  const { ids } = await attach(orders.source);
  expect((await ids({ q: 'error:q7z', limit: 1000 })).map((id) => texts[id - 1])).toEqual([]);
});
