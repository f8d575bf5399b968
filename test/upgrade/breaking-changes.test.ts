import { expect, test } from 'vitest';
import { z } from 'zod';
import { breakingChanges } from './support/breaking-changes';
import { metricsOf } from './support/interfaces';

const fields = {
  id: z.string(),
  kind: z.enum(['a', 'b']),
  rows: z.array(z.object({ n: z.number() })).nullable(),
};
const { id, ...withoutId } = fields;

function changesTo(side, changed, released = fields) {
  const entry = (shape) => ({ it: { [side]: z.toJSONSchema(z.object(shape), { io: side }) } });
  return breakingChanges(entry(released), entry(changed));
}

test.each(['input', 'output'])('an %s may gain optional fields and values', (side) => {
  expect(changesTo(side, { ...fields, kind: z.enum(['a', 'b', 'c']), more: id.optional() })).toEqual([]);
});

test.each(
  [
    ['input', withoutId, '> id is gone'],
    ['output', withoutId, '> id is gone'],
    ['output', { ...fields, rows: z.array(z.object({})).nullable() }, '> rows > * > n is gone'],
    ['input', { ...fields, kind: z.literal('a') }, '> kind has lost the value "b"'],
    ['input', { ...fields, more: id }, 'now requires more'],
    ['input', { ...fields, id: id.max(9) }, '> id has a lower maxLength'],
    ['input', { ...fields, id: id.regex(/a/) }, '> id has changed its pattern from none to "a"'],
    ['input', { ...fields, id: z.enum(['a']) }, '> id now takes only ["a"]'],
    ['input', { ...fields, rows: fields.rows.unwrap() }, '> rows can no longer be of type null'],
    ['output', { ...fields, id: id.nullable() }, '> id can now be of type null'],
    ['output', { ...fields, id: id.optional() }, 'may now lack id'],
  ].map(([side, changed, change]) => [side, change, changed]),
)('it notices: %s %s', (side, change, changed) => {
  expect(changesTo(side, changed)).toEqual([`it ${side} ${change}`]);
});

test('a default of all values may gain a value, and a default of some may not', () => {
  const list = (values, chosen) => ({ kinds: z.array(z.enum(values)).default(chosen) });
  const today = list(['a', 'b', 'c'], ['a', 'b', 'c']);
  expect(changesTo('input', today, list(['a', 'b'], ['a', 'b']))).toEqual([]);
  expect(changesTo('input', today, list(['a', 'b'], ['a']))).toHaveLength(1);
});

test('a new default is a change of meaning', () => {
  expect(changesTo('input', { id: id.default('b') }, { id: id.default('a') })).toEqual([
    'it input > id has changed its default from "a" to "b"',
  ]);
});

test('a metric keeps its name, its type and its labels', () => {
  const released = metricsOf('# TYPE a gauge\na{source="x"} 1\n# TYPE b gauge\nb{source="x"} 1');
  expect(breakingChanges(released, metricsOf('# TYPE a counter\na{name="x"} 1'))).toEqual([
    'a has changed its type from "gauge" to "counter"',
    'a output > source is gone',
    'b is gone',
  ]);
});
