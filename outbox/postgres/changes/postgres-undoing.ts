import type { ChangeSummary } from '@/contract/change-summary';
import { describeTable, readColumnsVersion, type Table } from '@/outbox/postgres/catalog';
import type { Transaction } from '@/outbox/postgres/connection';
import { readRowTexts } from '@/outbox/postgres/dry-run/samples';
import { hasIdIn } from '@/outbox/postgres/keys';
import type { SourceDatabase } from '@/outbox/postgres/source-database';
import { render } from '@/outbox/postgres/sql';
import type { Undoing } from '@/outbox/undoing';
import { describeReference, readVersions } from './locate-rows';
import { readAccess } from './privileges';
import { guardOf } from './statements';
import { takeStatementOf } from './steps';
import { planUndo, republishes, undoPrivileges, undoStatements, undoSummaryOf } from './undo';
import { deletingSteps, findUndoMisfits } from './undo-batch';

export function postgresUndoing({ connection, settings }: SourceDatabase): Undoing {
  const readLeftBehind = <T>(
    { table, into }: ChangeSummary,
    read: (transaction: Transaction, table: Table) => Promise<T>,
  ): Promise<T> =>
    connection.read(async (transaction) =>
      read(transaction, await describeReference(transaction, into ?? table)),
    );

  return {
    plan: (original, hasArchivedRows) =>
      connection.read(async (transaction) => {
        const undo = await planUndo(transaction, original);
        const deletes = hasArchivedRows && !original.into ? [deletingSteps(undo)] : [];
        const privileges = deletes.map(({ scope: { table } }) => ({ table, name: 'DELETE' as const }));
        const statements = deletes.map((steps) => takeStatementOf(steps, guardOf(steps.scope, [])));
        return {
          ...(await readAccess(transaction, [...undoPrivileges(undo), ...privileges])),
          changeSummary: undoSummaryOf(undo),
          statements: [...undoStatements(undo), ...statements].map((statement) => render(statement).text),
          columnsVersion: await readColumnsVersion(transaction, [undo.home.name]),
          republishes: await republishes(transaction, settings, undo),
        };
      }),
    columns: ({ table }) =>
      connection.read(async (transaction) =>
        (await describeTable(transaction, table.name)).columns.map(({ name }) => name),
      ),
    misfits: (original, images, convert) =>
      connection.read(async (transaction) =>
        findUndoMisfits(
          transaction,
          await describeReference(transaction, original.table),
          original,
          images,
          convert,
        ),
      ),
    versions: (original, ids) =>
      readLeftBehind(original, (transaction, table) => readVersions(transaction, table, ids)),
    rows: (original, ids) =>
      readLeftBehind(original, (transaction, table) =>
        readRowTexts(transaction, { table, columns: {} }, hasIdIn(table, ids), ids.length),
      ),
  };
}
