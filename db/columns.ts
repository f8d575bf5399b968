import { type SQL, sql } from 'drizzle-orm';
import { customType, type PgTimestampBuilderInitial, timestamp } from 'drizzle-orm/pg-core';
import { arrayLiteral } from '@/contract/array-literal';

export const bytea = customType<{ data: Buffer }>({ dataType: () => 'bytea' });

/** One of the console's own times. Times from a source keep their microseconds, and travel as text. */
export function instant(): PgTimestampBuilderInitial<''> {
  return timestamp({ withTimezone: true, precision: 3, mode: 'date' });
}

/** A list as one parameter. Drizzle would send a parameter for each element. */
export function textArray(values: (string | null)[]): SQL {
  return sql`${arrayLiteral(values)}::text[]`;
}
