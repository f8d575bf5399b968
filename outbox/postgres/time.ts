import { type SQL, sql } from 'drizzle-orm';
import type { TimeColumn } from '@/contract/config/mapping';
import { earliestRealTime } from '@/outbox/health-answers';
import { fragment } from './sql';

/** A mapped time. Filter and sort on `stored`, as it is, so that the owner's indexes match. */
export interface TimeExpression {
  stored: SQL;
  /** Turns a stored value, by default the row's own, into a timestamptz. Not for a WHERE clause. */
  toInstant(stored?: SQL): SQL;
  /** Turns a timestamptz into a value that `stored` can be compared with. */
  fromInstant(instant: SQL): SQL;
}

const unitsPerSecond = { s: '1', ms: '1000', us: '1000000' };

export function timeExpression(column: TimeColumn): TimeExpression {
  if (typeof column === 'string') {
    const stored = fragment(column);
    return {
      stored,
      toInstant: (value = stored) => sql`(${value})::timestamptz`,
      fromInstant: (instant) => instant,
    };
  }
  const stored = fragment(column.column);
  const units = sql.raw(unitsPerSecond[column.epoch]);
  return {
    stored,
    toInstant: (value = stored) => sql`to_timestamp((${value})::numeric / ${units})`,
    fromInstant: (instant) => sql`floor(extract(epoch from ${instant}) * ${units})::bigint`,
  };
}

/** A time given as text. A cast by way of `text` would be made again for each row, since it depends on the session's zone. */
export function instantOf(text: string): SQL {
  return sql`${text}::timestamptz`;
}

/** A timestamptz as ISO 8601 in UTC with microseconds, or `infinity` or `-infinity`. */
export function isoText(instant: SQL): SQL {
  return sql`coalesce(to_char(${instant} at time zone 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.US"Z"'), ${instant}::text)`;
}

/** A row's mapped time as `isoText`, or null where it is not mapped. */
export function timeText(time: TimeExpression | undefined): SQL {
  return time ? isoText(time.toInstant()) : sql`null::text`;
}

/** Whether a time is one that was never set, such as an epoch of 0, or an epoch read in too small a unit. */
export function isMisdated(time: TimeExpression): SQL {
  return sql`${time.stored} < ${time.fromInstant(sql.raw(`timestamptz '${earliestRealTime}'`))}`;
}
