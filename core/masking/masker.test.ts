import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { settingsWith } from '@/test/support/triage';
import { maskerFor } from './masker';

const masker = maskerFor(settingsWith());
const hex = (text) => `\\x${Buffer.from(text).toString('hex')}`;

describe('JSON', () => {
  test.each([
    [
      '{ "a":1.10,   "password": "x", "a":9007199254740993}',
      '{ "a":1.10,   "password": "[masked]", "a":9007199254740993}',
    ],
    ['{"credentials":{"a":["}"]},"b":2}', '{"credentials":"[masked]","b":2}'],
    [
      '{"X-Api-Key":7,"accessToken":true,"email":null}',
      '{"X-Api-Key":"[masked]","accessToken":"[masked]","email":null}',
    ],
    ['{"pass\\u0077ord":"x"}', '{"pass\\u0077ord":"[masked]"}'],
    ['{"to":"\\u00e9 ann@example.com\\n"}', '{"to":"\\u00e9 [masked]@example.com\\n"}'],
    ['{"body":"{\\"secret\\":\\"x\\",\\"n\\":1}"}', '{"body":"{\\"secret\\":[masked],\\"n\\":1}"}'],
    [
      '[{"key":"authorization","value":"x"},{"key":"a","value":"y"}]',
      '[{"key":"authorization","value":"[masked]"},{"key":"a","value":"y"}]',
    ],
    ['{"name":"password","meta":{},"value":"x"}', '{"name":"password","meta":{},"value":"[masked]"}'],
    ['{"n":1,"password":"hunt', '{"n":1,"password":"[masked]"'],
    ['{"secret":{"a":1,"b":', '{"secret":"[masked]"'],
  ])('%s', (stored, shown) => expect(masker.column('payload', stored)).toBe(shown));

  test('a name inside another word, or before one, masks nothing', () => {
    const stored = '{"className":"a","tokenCount":3,"emailTemplate":"b","adobe":1,"phoneModel":"c"}';
    expect(masker.column('payload', stored)).toBe(stored);
  });

  test('no cut lets a secret through, and other values stay exact', () => {
    const around = fc.dictionary(fc.constantFrom('a', 'b', 'é"'), fc.jsonValue({ maxDepth: 2 }));
    fc.assert(
      fc.property(around, around, fc.nat(), (before, inside, cut) => {
        const stored = JSON.stringify({ ...before, deep: [{ secret: { ...inside, value: 'ZQZQZQ' } }] });
        expect(masker.column('payload', stored.slice(0, cut % stored.length))).not.toContain('ZQ');
        expect(JSON.parse(masker.column('payload', stored)).deep).toEqual([{ secret: '[masked]' }]);
      }),
      { seed: 1, numRuns: 300 },
    );
  });
});

describe('text', () => {
  test.each([
    ['amqp://relay:p@ss/w0rd@broker.invalid:5672 down', 'amqp://relay:[masked]@broker.invalid:5672 down'],
    ['cut at amqp://relay:hunt', 'cut at amqp://relay:[masked]'],
    ['Host=db;Password=a&b;Port=5', 'Host=db;Password=[masked];Port=5'],
    ['GET /v1?api_key=abc&page=2 failed', 'GET /v1?api_key=[masked]&page=2 failed'],
    ['Authorization: Bearer abc.def refused', 'Authorization: [masked] refused'],
    ['sent eyJhbGciOiJIUzI1NiJ9.e30.abc twice', 'sent [masked] twice'],
    ["[ERROR] {'password': 'a b', 'n': 1}", "[ERROR] {'password': '[masked]', 'n': 1}"],
    ['Key (phone)=(+1 555 0100) already exists', 'Key (phone)=[masked] already exists'],
    ['<Password>a b</Password>', '<Password>[masked]</Password>'],
    ['s:8:"password";s:3:"a b";s:1:"n"', 's:8:"password";s:3:"[masked]";s:1:"n"'],
    ['Cookie: a=1; b=2\nHost: x', 'Cookie: [masked]\nHost: x'],
  ])('%s', (stored, shown) => expect(masker.text(stored)).toBe(shown));

  test.each([
    'could not send email: connection refused',
    'failed to refresh token: 401 Unauthorized',
    'connect to http://broker.invalid:5672',
    'basic authentication is off; basic.publish failed',
  ])('leaves alone: %s', (text) => expect(masker.text(text)).toBe(text));
});

test('binary values are masked inside, and stay hex', () => {
  expect(masker.column('data', hex('{"é":1,"token":"x"}'))).toBe(hex('{"é":1,"token":"[masked]"}'));
  expect(masker.column('data', '\\x00ff')).toBe('\\x00ff');
  expect(masker.column('data', `\\xff${hex(' pwd=x').slice(2)}`)).toBe(
    `\\xff${hex(' pwd=[masked]').slice(2)}`,
  );
});

test('a column is masked by its name, and so is a field that is read from it', () => {
  const mapped = maskerFor(settingsWith({ columns: { aggregate: "data->>'phone'" } }));
  expect([
    mapped.column('customer_phone', '5'),
    mapped.field('aggregate', '5'),
    mapped.column('phone', null),
  ]).toEqual(['[masked]', '[masked]', null]);
});

test('paths hold under the name of the field and of its column, through arrays', () => {
  const masking = { paths: ['payload.customer.name', 'data.items[*].note', 'payload.*.pin', 'memo'] };
  const byPath = maskerFor(settingsWith({ columns: { payload: 'data' }, masking }));
  const stored = '{"name":"a","customer":[{"name":"b"}],"items":[{"note":"c","sku":"d"}],"x":{"pin":1}}';
  const shown =
    '{"name":"a","customer":[{"name":"[masked]"}],"items":[{"note":"[masked]","sku":"d"}],"x":{"pin":"[masked]"}}';
  expect([byPath.column('data', stored), byPath.field('payload', stored)]).toEqual([shown, shown]);
  expect([byPath.column('memo', 'a'), byPath.column('other', stored)]).toEqual(['[masked]', stored]);
});

test('a path also holds in the column that an expression takes its field from', () => {
  const settings = settingsWith({
    columns: { payload: "content->'Value'" },
    masking: { paths: ['payload.name'] },
  });
  expect(maskerFor(settings).column('content', '{"Value":{"name":"a"}}')).toBe(
    '{"Value":{"name":"[masked]"}}',
  );
});

test('names can be added, allowed and turned off', () => {
  const stored = '{"nick_name":"a","email":"b@example.com","password":"c"}';
  const shown = (masking) => JSON.parse(maskerFor(settingsWith({ masking })).column('payload', stored));
  expect(shown({ keys: ['nickName'], allow: ['email'] })).toEqual({
    nick_name: '[masked]',
    email: 'b@example.com',
    password: '[masked]',
  });
  expect(shown({ defaults: false })).toEqual(JSON.parse(stored));
});

test('JSON nested 10,000 deep is masked at the bottom', () => {
  const nested = (inner) => `${'{"a":'.repeat(10_000)}${inner}${'}'.repeat(10_000)}`;
  expect(masker.column('payload', nested('{"pwd":1}')) === nested('{"pwd":"[masked]"}')).toBe(true);
});
