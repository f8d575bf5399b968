import fc from 'fast-check';
import { expect, test } from 'vitest';
import { FilterError, quoteValue, spellPath } from './filter';
import { parseFilter } from './parse-filter';

function outline(filter) {
  if (filter.kind === 'term')
    return [filter.field ?? '', ...filter.path].join('/') + filter.comparison + filter.value;
  return filter.kind === 'not'
    ? `not ${outline(filter.filter)}`
    : `${filter.kind}(${filter.filters.map(outline).join(', ')})`;
}

test.each([
  ['  ', 'and()'],
  [
    'type:OrderPaid aggregate:42 error:timeout attempts:>3 age:>1h payload.customer.id:7',
    'and(type=OrderPaid, aggregate=42, error=timeout, attempts>3, age>1h, payload/customer/id=7)',
  ],
  ['-error:"timed \\"out\\"" NOT type:a', 'and(not error=timed "out", not type=a)'],
  ['a OR b AND -(c OR d)', 'or(=a, and(=b, not or(=c, =d)))'],
  ["error:“no route” error:'no queue' type:it's", "and(error=no route, error=no queue, type=it's)"],
  ['payload.items[0]."a.b":<=1.10', 'payload/items/0/a.b<=1.10'],
  ['Message_ID:urn:a:1', 'messageId=urn:a:1'],
  ['["emails", "7 8"]', '=["emails", "7 8"]'],
  ['created:>=2026-02-03T04:05Z', 'created>=2026-02-03T04:05Z'],
])('%s', (text, expected) => expect(outline(parseFilter(text))).toBe(expected));

test.each([
  ['type:a typo:b', /character 8: There is no field typo\. Use one of type, /],
  ['error:"timed out', /character 7: This quote is never closed/],
  ['a attempts:many', /character 3: Expected a number/],
  ['age:>1', /character 1: Expected > or < and a duration/],
  ['created:>2026-02-30', /a date or time/],
  ['type: a', /A value must follow type:/],
  ['payload:7', /Name a key/],
  ['payload.a:>b', /Only a number can follow >/],
  ['a (b', /character 3: This parenthesis is never closed/],
  ['a) b', /character 2: This parenthesis closes nothing/],
  ['a OR', /A condition is missing/],
  ['('.repeat(1000), /character 18: A filter may be nested 16 deep/],
  ['-'.repeat(1000), /nested 16 deep/],
  ['a '.repeat(51), /character 101: A filter may have 50 conditions/],
  ['a'.repeat(1_000_000), /2000 characters long/],
  ['a\0', /character 2: No stored text/],
])('refuses %#', (text, message) => expect(() => parseFilter(text)).toThrow(message));

test('any text is either read, or refused with a place inside it', () => {
  const piece = fc.oneof(
    fc.constantFrom(...'()"\'“-:.[]\\<>= '.split(''), 'OR', 'AND', 'NOT', 'type:', 'payload.', 'age:', '1h'),
    fc.string({ unit: 'binary', maxLength: 3 }),
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 20, size: 'max' }), (pieces) => {
      const text = pieces.join('');
      try {
        expect(parseFilter(text).kind).toMatch(/^(term|not|and|or)$/);
      } catch (error) {
        expect(error).toBeInstanceOf(FilterError);
        expect(error.place.start).toBeGreaterThanOrEqual(0);
        expect(error.place.end).toBeLessThanOrEqual(text.length);
      }
    }),
    { seed: 1, numRuns: 3000 },
  );
});

test('any path and value can be spelled so that they read back the same', () => {
  const text = fc.oneof(fc.string({ minLength: 1 }), fc.string({ unit: 'grapheme', minLength: 1 }));
  fc.assert(
    fc.property(fc.array(text, { minLength: 1, maxLength: 4 }), text, (path, value) => {
      expect(parseFilter(`${spellPath('payload', path)}:${quoteValue(value)}`)).toMatchObject({
        path,
        value,
        comparison: '=',
      });
    }),
    { seed: 1, numRuns: 2000 },
  );
});
