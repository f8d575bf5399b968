import { expect, test } from 'vitest';
import { limits } from '@/contract/limits';
import { endpoints } from './endpoints';

const entries = (count, value) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`n${index}`, value]));
const restore = (select) => ({ source: 'orders', kind: 'restore', select });

test.each([
  ['startOperation', limits.namedColumns, (count) => restore({ columns: entries(count, 'a') })],
  ['startOperation', limits.namedColumns, (count) => restore({ convert: entries(count, 'text') })],
  [
    'addUser',
    limits.sourceRoles,
    (count) => ({ email: 'a@example.com', role: 'viewer', sourceRoles: entries(count, 'admin') }),
  ],
])('%s takes %i entries, and no more', (name, most, inputOf) => {
  const { input } = endpoints[name];
  expect(input.safeParse(inputOf(most)).error).toBeUndefined();
  expect(input.safeParse(inputOf(most + 1)).error.issues[0].message).toBe(`expected at most ${most} entries`);
});
