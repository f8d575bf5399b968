import { expect, test } from 'vitest';
import { namesIn, parseExpression } from '@/outbox/postgres/parser';
import { literalsFor, operandsOf, signatureOf } from './conditions';

test.each([
  ['a = $$x and y$$ and b = $q$)$q$', ['a = $$x and y$$', 'b = $q$)$q$']],
  [String.raw`a = E'it\'s and' and b`, [String.raw`a = E'it\'s and'`, 'b']],
  ['a /* x /* y */ and z */ and b -- and c', ['a', 'b']],
  ['((a and (b)) and (c and (d or e)))', ['a', 'b', 'c', 'd or e']],
  ["(é) = ('ü') AND ((n + 1) * 2 < f(g()))", ["(é) = ('ü')", '(n + 1) * 2 < f(g())']],
  [
    'n between 1 and 2 and case when a and b then c end',
    ['n between 1 and 2', 'case when a and b then c end'],
  ],
  ["interval '1 day' < age and not (a and b)", ["interval '1 day' < age", 'not (a and b)']],
  ['a and b or c', ['a and b or c']],
  ["a and 'unclosed", ["a and 'unclosed"]],
])('the operands of %s keep their text', async (predicate, texts) => {
  expect(operandsOf(await parseExpression(predicate), 'and').map(({ text }) => text)).toEqual(texts);
});

test.each([
  ["status in ($$it's$$, $a$new$a$)", ["'it''s'", "'new'"]],
  [String.raw`status = E'it\'s\x21'`, ["'it''s!'"]],
  ["status = /* a /* b */ 'old' */ 'new'", ["'new'"]],
  ["(status)::text = ANY ((ARRAY['a'::character varying(9), ''])::text[])", ["'a'", "''"]],
  ['coalesce(status, 0) in (0, -1, 1.5) or status is null', ['0', '-1', '1.5', 'NULL']],
  ['not status and other', ['false']],
  ["status = any('{a,b}')", []],
  ["status is distinct from 'a'", []],
  ["status not in ('a')", []],
  ["status = 'a' or other", []],
])('the values that %s allows', async (predicate, literals) => {
  expect(literalsFor('status', await parseExpression(predicate))).toEqual(literals);
});

test.each([
  ["s in ('a', $$b$$)", "((s)::text = ANY ((ARRAY['a'::character varying, 'b'])::text[]))", true],
  ["s in ('a') and n != -1", "((s = 'a'::app.state) AND (n <> '-1'::integer))", true],
  ["s not in ('a', 'b')", "(s <> ALL (ARRAY['a'::text, 'b'::text]))", true],
  ["s = 'a'", "s is distinct from 'a'", false],
  ['a and (b or c)', '(a and b) or c', false],
])('%s is the same as %s: %s', async (written, printed, same) => {
  const [one, other] = await Promise.all([written, printed].map(parseExpression));
  expect(signatureOf(one) === signatureOf(other)).toBe(same);
});

test('names are not looked for in strings or comments', async () => {
  expect(await namesIn('Tries = $$a$$ /* b /* c */ d */ || "Out At"')).toEqual(['tries', 'Out At']);
  expect(await namesIn('')).toEqual([]);
  expect(await namesIn("'unclosed")).toEqual([]);
});
