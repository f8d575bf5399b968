import { customType, type PgTimestampBuilderInitial, timestamp } from 'drizzle-orm/pg-core';

export const bytea = customType<{ data: Buffer }>({ dataType: () => 'bytea' });

/** One of the console's own times. Times from a source keep their microseconds, and travel as text. */
export function instant(): PgTimestampBuilderInitial<''> {
  return timestamp({ withTimezone: true, precision: 3, mode: 'date' });
}
