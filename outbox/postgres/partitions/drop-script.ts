import type { SQL } from 'drizzle-orm';
import type { Table } from '@/outbox/postgres/catalog';
import { isNotTrue, render } from '@/outbox/postgres/sql';
import type { ListedPartition } from './past-partitions';

/**
 * For the table's owner to run in psql, where the source has no `purge.dropPartitions`. It checks before and after detaching, since a row can change
 * between the two, and puts the partition back if it holds anything that a purge would keep.
 */
export function dropPartitionScript(
  table: Table,
  { name, bounds, concurrently }: ListedPartition,
  purgeable: SQL,
  timezone: string,
): string {
  const kept = render(isNotTrue(purgeable).inlineParams()).text;
  const check = `select not exists (select from ${name} where ${kept}) as droppable \\gset`;
  return `\\set ON_ERROR_STOP on
set timezone = '${timezone}';
set lock_timeout = '2s';
${check}
\\if :droppable
${concurrently ? `  -- If this times out, finish it at once with: alter table ${table.name} detach partition ${name} finalize;\n` : ''}  alter table ${table.name} detach partition ${name}${concurrently ? ' concurrently' : ''};
  ${check}
  \\if :droppable
    -- The console keeps no copy of these rows. For one, run pg_dump --table on the partition now.
    drop table ${name};
  \\else
    alter table ${table.name} attach partition ${name} ${bounds};
  \\endif
\\else
  \\echo This partition holds rows that a purge would keep, so it stays.
\\endif`;
}
