import { type SQL, sql } from 'drizzle-orm';
import type { Scope } from '@/outbox/postgres/mapping';
import { asText } from '@/outbox/postgres/sql';

/**
 * As much of a row's error as its cause is read from; a stack trace can be megabytes. Of a long one that is its start
 * and its last whole lines, where Python names the exception and Java the root cause.
 */
export function errorTextOf({ columns }: Scope): SQL {
  const text = asText(columns.error);
  const tail = sql`right(${text}, 2000)`;
  const lastLines = sql`coalesce(substr(${tail}, nullif(strpos(${tail}, chr(10)), 0)), '')`;
  return sql`(case when octet_length(${text}) <= 4000 then ${text} else left(${text}, 2000) || ${lastLines} end)`;
}
