import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createDatabase } from '@/test/support/database';
import { arrayLiteral } from './array-literal';

test('PostgreSQL reads back every text as it was', async () => {
  const { sql } = await createDatabase();
  const unit = fc.constantFrom(...'\\\\""{},\' nutbfr0019\n\r\t\b\f\x01\x1f\x7f\u2028é😀', 'NULL', 'null');
  const values = fc.sample(fc.option(fc.string({ unit, maxLength: 8 })), { numRuns: 5000, seed: 1 });

  const read = (list) => sql`select unnest(${arrayLiteral(list)}::text::text[])`.values();

  expect((await read(values)).flat()).toEqual(values);
  expect(await read([])).toHaveLength(0);
});
