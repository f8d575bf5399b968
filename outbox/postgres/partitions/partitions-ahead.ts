import { type SQL, sql } from 'drizzle-orm';
import type { Table } from '@/outbox/postgres/catalog';
import { timeRangesOf } from './ranges';

/** A `PartitionsAhead` as JSON, or null if the table has a partition for all time to come, or none by time. */
export function partitionsAheadOf(table: Table): SQL {
  return sql`with _oc_ranges as ${timeRangesOf(table)}
    select json_build_object('table', ${table.name}::text, 'hasDefault', has_default,
      'seconds', case when exists (select from _oc_ranges where starts <= now() and now() < ends)
        then extract(epoch from ends - now()) else 0 end,
      'partitionSeconds', case when isfinite(starts) then extract(epoch from ends - starts) end)
    from (select * from _oc_ranges _oc_last
      where not exists (select from _oc_ranges where starts = _oc_last.ends)
      order by ends <= now(), ends limit 1) _oc_end
    where isfinite(ends)`;
}
