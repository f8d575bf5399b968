import type { SQL } from 'drizzle-orm';
import type { Preview } from '@/contract/operation';
import type { Table } from '@/outbox/postgres/catalog';
import type { Transaction } from '@/outbox/postgres/connection';
import { dropPartitionScript } from '@/outbox/postgres/partitions/drop-script';
import { readPastPartitions } from '@/outbox/postgres/partitions/past-partitions';

/** What only the table's owner can do. `purgeable` matches the rows that the purge may delete, if the owner is to get scripts that drop partitions. */
export async function purgeAdvice(
  transaction: Transaction,
  table: Table,
  cutoff: string,
  purgeable: SQL | undefined,
  timezone: string,
): Promise<Preview['advice']> {
  const partitions = purgeable ? await readPastPartitions(transaction, table, cutoff) : [];
  const drops =
    purgeable &&
    partitions.map((partition) => ({
      title: `Drop the partition ${partition.name}`,
      text: 'Its whole range lies before the cut-off. Dropping it frees its space at once and writes almost no WAL, but this script leaves no archive or audit entry, and knows of no later hold. It drops the partition only if that holds nothing that this dry run would keep. With `purge.dropPartitions`, the purge does it for you, safely.',
      sql: dropPartitionScript(table, partition, purgeable, timezone),
    }));
  return [
    ...(drops ?? []),
    {
      title: 'If the disk is nearly full, make room before you purge',
      text: 'Deleting frees no disk by itself, and first writes WAL, which replication slots keep. Check that the expected WAL fits, and drop slots that nobody reads. If the store shares the disk, purge without an archive.',
      sql: 'select slot_name, active, pg_size_pretty(pg_wal_lsn_diff(pg_current_wal_lsn(), restart_lsn)) as retained\nfrom pg_replication_slots;',
    },
    {
      title: 'Get the space back after the purge',
      text: 'VACUUM lets new rows reuse the space, and blocks no writer. To hand it back to the system, rewrite the table with pg_repack, or with VACUUM FULL, which blocks every reader and writer while it runs. Either needs free disk for the rows that remain.',
      sql: `vacuum (analyze) ${table.name};\n-- Only in a maintenance window:\n-- vacuum full ${table.name};`,
    },
  ];
}
