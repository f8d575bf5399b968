import { sql } from 'drizzle-orm';
import { PgDialect } from 'drizzle-orm/pg-core';
import { expect, test } from 'vitest';
import { allOf, fragment, render, textArray } from './sql';

const plain = sql`select ${1}, ${'$2'}, ${null}, ${undefined}, ${false}, ${2n}, ${textArray(['a', null])}
  where ${allOf(fragment("a = '$1' -- b"), sql`${sql.param(new Uint8Array(1))} > ${0}`)}`;

test.for([
  plain,
  sql`${1} ${sql`${"a'b"}`.inlineParams()}`,
  sql`${plain} and ${sql.identifier('c"')} in ${[1, 2]}`,
  sql`${new Date(0)} ${plain}`,
])('a query is rendered as Drizzle renders it: %#', (query) => {
  const { sql: text, params: parameters } = new PgDialect().sqlToQuery(query);
  expect(render(query)).toEqual({ text, parameters });
});
