import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { mappingChangesFor } from './mapping-changes';

test.each([
  [
    { pending: "status IN ('new', 'it''s', 'failed')", dead: "status = 'dead'" },
    'failed',
    { pending: "status in ('new', 'it''s')", dead: "status in ('dead', 'failed')" },
  ],
  [{ pending: 'status in (0, 2)' }, '2', { pending: 'status = 0', dead: 'status = 2' }],
  [
    { pending: "status <> 'sent'" },
    'failed',
    {
      pending: "(status <> 'sent') and (status = 'failed') is not true",
      dead: "(status <> 'sent') and status = 'failed'",
    },
  ],
])('a status leaves %o in the plainest form', (states, value, expected) => {
  const yaml = mappingChangesFor({ states, columns: {} }).takeOutOfPending({
    by: 'status',
    column: 'status',
    values: [value],
  });
  expect(parse(yaml).states).toEqual(expected);
});
