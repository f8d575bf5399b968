import fc from 'fast-check';
import { expect, test } from 'vitest';
import { jsonErrorAt } from '@/contract/json-error';
import { jsonTree } from '@/contract/json-tree';
import { createDatabase } from '@/test/support/database';
import { attach } from '@/test/support/triage';

test('a path is searched in the valid rows, and the others can be listed', async () => {
  const { url } = await createDatabase(String.raw`
    create table t (id int primary key, body text, data bytea, document json);
    insert into t values
      (1, '{"invoice":5001,"amount":12,50}', '\x7b22696e766f696365223a353030312c2261223a22ff227d', '{"invoice":5001,"a":"\ud800"}'),
      (2, '{"invoice":5001,"amount":12.50}', convert_to(' {"invoice":5001,"a":"é€😀"}', 'UTF8'), '{"invoice":5.001e3}'),
      (3, '{"invoice":5001', null, null), (4, 'invoice 5001', '\x00ff', null),
      (5, '{"invoice":"\u00350\u00301","a":"\\ud800 \uD83D\uDE00 \udc00\u0000"}', null, null),
      (6, '{"invoice":5001,"a":' || repeat('[', 5000) || repeat(']', 5000) || '}', null, null)`);
  const expected = {
    body: ['5 2', '6 3 1'],
    data: ['2', '1'],
    document: ['2 1', ''],
    'document::text': ['2 1', ''],
  };
  for (const [payload, [found, invalid]] of Object.entries(expected)) {
    const { ids } = await attach({ url, table: 't', columns: { payload } });
    expect((await ids({ q: 'payload.invoice:5001' })).join(' '), payload).toBe(found);
    expect((await ids({ q: 'invalid:payload' })).join(' '), payload).toBe(invalid);
  }
});

test('the source, the screen and JSON.parse agree on which texts are JSON', async () => {
  const slip = fc.constantFrom('', ...',:"\\{}[]0.-e \n\t\x01\x02x');
  const texts = fc
    .sample(fc.tuple(fc.json({ maxDepth: 3 }), fc.nat(), slip, fc.nat(1)), { seed: 1, numRuns: 2000 })
    .map(([json, place, added, removed]) => {
      const text = `{"n":1,"a":${json}}`;
      const at = 2 + (place % (text.length - 1));
      return (text.slice(0, at) + added + text.slice(at + removed)).toWellFormed();
    })
    // No number of PostgreSQL's holds these, so the source counts them as invalid.
    .filter((text) => !/e[+-]?\d{5}/.test(text));
  function isJson(text) {
    try {
      return !!JSON.parse(text);
    } catch {
      return false;
    }
  }
  const invalid = texts.filter((text) => !isJson(text));
  expect(Math.min(invalid.length, texts.length - invalid.length)).toBeGreaterThan(300);
  expect(texts.filter((text) => jsonErrorAt(text) !== undefined)).toEqual(invalid);

  const { url, sql } = await createDatabase('create table t (id serial primary key, body text)');
  await sql`insert into t (body) select unnest(${texts}::text[])`;
  const { ids } = await attach({ url, table: 't', columns: { payload: 'body' } });
  const listed = async (q) =>
    (await ids({ q, limit: 1000, direction: 'ascending' })).map((id) => texts[id - 1]);
  expect(await listed('invalid:payload')).toEqual(invalid);
  expect(await listed('payload.n:>0')).toEqual(
    texts.filter((text) => isJson(text) && JSON.parse(text).n > 0),
  );
});

test('malformed JSON has a place, and no tree', () => {
  const text = '{"invoice":5001,"amount":12,50}';
  expect([jsonErrorAt(text), jsonTree(text)]).toEqual([text.indexOf('50}'), undefined]);
  for (const cut of ['{"a": tr', '{"a": "b', '{"a": 1,', '{"a']) expect(jsonErrorAt(cut)).toBe(cut.length);
});
