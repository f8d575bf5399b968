import fc from 'fast-check';
import { expect } from 'vitest';
import { maskerFor } from '@/core/masking/masker';
import { causeOf } from '@/core/triage/causes/cause-of';
import { settingsWith } from '@/test/support/triage';
import { anyText, fuzz, mutations } from './fuzz';

const settings = settingsWith({ masking: { paths: ['payload.a.hidden'] } });
const masker = maskerFor(settings);

const samples = [
  '{"a":{"hidden":[1,"x"]},"password":"x","body":"{\\"secret\\":\\"x\\"}","to":"ann@example.com"}',
  '[{"key":"authorization","value":"Bearer abc.def"},{"pass\\u0077ord":null}]',
  'amqp://relay:p@ss@broker.invalid:5672 Host=db;Password=a&b; GET /v1?api_key=abc&page=2',
  'Key (phone)=(+1 555 0100) <Password>a b</Password> s:8:"password";s:3:"a b"; {\'token\': \'a\'}',
  'java.net.ConnectException: refused at 10.0.0.7:5672\n\tat a.B.c(B.java:7)\nCaused by: HTTP 503 on Mon, 3 Feb 2026',
  '{"message":"duplicate key \\"orders_pkey\\" (SQLSTATE 23505)","stack":"Error: x\\n at [::1]:80"}',
];
const tokens = [
  ...'{}[]()<>"\'\\:=,;@/ \n',
  '\\u00',
  '\\"',
  'password',
  '"secret":',
  'Bearer ',
  '://',
  '\\x',
  '😀',
  '7',
];
// PostgreSQL holds no half of a character.
const stored = mutations(samples, tokens).map((text) => text.toWellFormed());

fuzz(
  'masking changes only the parts that it names, and splits no character',
  1000,
  fc.property(stored, (text) => {
    fc.pre(!text.startsWith('\\x'));
    const shown = masker.field('payload', text);
    expect(shown.isWellFormed()).toBe(true);
    let [from, inShown] = [0, 0];
    for (const { start, end } of [
      ...masker.secretsIn('payload', text),
      { start: text.length, end: text.length },
    ]) {
      expect(from <= start && start <= end && end <= text.length, `${from} ${start} ${end}`).toBe(true);
      inShown = shown.indexOf(text.slice(from, start), inShown);
      expect(inShown).not.toBe(-1);
      inShown += start - from;
      from = end;
    }
  }),
);

const wrappers = [
  (json, other) => `[${other},${json}]`,
  (json, other, key) => `{${key} :\n${other},${key}:${json}}`,
  (json, other, key) => `{${key}:${json}, "b":${other}}`,
  (json) => `{"body":${JSON.stringify(json)}}`,
];
const layer = fc.tuple(
  fc.constantFrom(...wrappers),
  fc.oneof(fc.json({ maxDepth: 2 }), stored.map(JSON.stringify)),
  anyText.map(JSON.stringify),
);

fuzz(
  'a secret in JSON is masked whatever stands around it, and the result is JSON',
  1000,
  fc.property(
    fc.constantFrom('password', 'X-Api-Key', 'accessToken'),
    fc.array(layer, { maxLength: 3 }),
    (name, layers) => {
      const text = layers.reduce(
        (json, [wrap, other, key]) => wrap(json, other, key),
        `{"${name}":"ZQZQZQ"}`,
      );
      const shown = masker.field('payload', text);
      expect(shown).not.toContain('ZQZQ');
      expect(() => JSON.parse(shown)).not.toThrow();
    },
  ),
);

fuzz(
  'an error gives a short template that can be stored, whatever was read before it',
  1000,
  fc.property(stored, (text) => {
    const cause = causeOf(settings, text);
    expect(cause.template).toMatch(/^[^\0\n\p{Surrogate}]{1,300}$/u);
    expect(causeOf(settingsWith(), text)).toEqual(cause);
  }),
);
