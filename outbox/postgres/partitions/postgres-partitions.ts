import { sql } from 'drizzle-orm';
import type { Partitions } from '@/outbox/partitions';
import { describeReference } from '@/outbox/postgres/changes/locate-rows';
import { repairScope } from '@/outbox/postgres/changes/plan-change';
import { resolveMapping } from '@/outbox/postgres/mapping';
import { PostgresError } from '@/outbox/postgres/postgres-error';
import type { SourceDatabase } from '@/outbox/postgres/source-database';
import { storedName } from '@/outbox/postgres/stored-sql';
import { readContents, readWindow, within } from './contents';
import { attach, detach, readPlace, withPartition } from './detach';
import { readPastPartitions } from './past-partitions';
import { lacksRange } from './ranges';

const lockMs = 1000;

export function postgresPartitions({ read, connection, settings }: SourceDatabase): Partitions {
  return {
    past: (selection) =>
      read((transaction, mapping) =>
        readPastPartitions(
          transaction,
          repairScope(mapping, selection).table,
          selection.cutoffs?.cutoff ?? '-infinity',
        ),
      ),

    missing: (changeSummary, dropped) =>
      connection.read(async (transaction) => {
        const table = await describeReference(transaction, changeSummary.table);
        const missing = [];
        for (const partition of dropped)
          if (await lacksRange(transaction, table, partition.bounds)) missing.push(partition);
        return missing;
      }),

    contents: (selection, partition, statementMs) =>
      read(
        (transaction, mapping) => readContents(transaction, within(mapping, selection, partition), partition),
        {
          statementMs,
        },
      ),

    detach: (job, recordIntent) => detach(connection, job, recordIntent),

    read: (job, window, record) =>
      withPartition(connection, job, lockMs, async (transaction) => {
        const selection = within(await resolveMapping(transaction, settings), job.selection, job.partition);
        const { result, through } = await readWindow(transaction, selection, window);
        return record(result, through);
      }),

    drop: (job, confirm) =>
      withPartition(connection, job, lockMs, async (transaction) => {
        const { partition } = job;
        const requireDetached = async (): Promise<void> => {
          if ((await readPlace(transaction, job))?.place !== 'detached')
            throw new PostgresError('Someone else has attached or dropped it.', '55000');
        };
        // Before the lock too: on an attached partition it would stop every reader of the table.
        await requireDetached();
        await transaction.rows(sql`lock table ${storedName(partition.name)} in access exclusive mode`);
        await requireDetached();
        const selection = within(await resolveMapping(transaction, settings), job.selection, partition);
        await confirm(await readContents(transaction, selection, partition));
        await transaction.rows(sql`drop table ${storedName(partition.name)}`);
      }),

    attach: (job) => attach(connection, job),
  };
}
