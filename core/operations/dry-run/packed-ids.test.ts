import { expect, test } from 'vitest';
import { countAmong, startPackedIds } from './packed-ids';

function packed(ids) {
  const list = startPackedIds();
  for (const id of ids) list.add(id);
  return list;
}

test.each([
  ['numbers', String],
  ['texts', (n) => `["é,${n}", "\n😀"]`],
])('shared ids are counted exactly in long lists of %s', (_, idOf) => {
  const multiplesOf = (step) => ['', ...Array.from({ length: 60_000 / step }, (_, n) => idOf(n * step))];

  expect(countAmong(packed(multiplesOf(2)), packed([...multiplesOf(3), ...multiplesOf(3)]))).toBe(10_001);
  expect(countAmong(packed(multiplesOf(2)), packed([]))).toBe(0);
});
