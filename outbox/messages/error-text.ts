import { type SQL, sql } from 'drizzle-orm';
import type { Scope } from '@/outbox/mapping';
import { asText } from '@/outbox/sql';

/** As much of a row's error as its cause is read from; a stack trace can be megabytes. */
export function errorTextOf({ columns }: Scope): SQL {
  return sql`left(${asText(columns.error)}, 4000)`;
}
