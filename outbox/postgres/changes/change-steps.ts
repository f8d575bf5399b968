import { type SQL, sql } from 'drizzle-orm';
import type { Transaction } from '@/outbox/postgres/connection';
import type { PlannedChange } from './plan-change';
import { callStatement, guardOf, insertStatement, type Taking, updateStatement } from './statements';
import { insertRows, type Steps, takeStatementOf } from './steps';

function takingOf({ action, scope }: PlannedChange): Taking {
  if (action === 'delete' || action === 'move') return 'delete';
  // A relay that is stuck on a pending row keeps it locked nearly all the time, so we wait for the lock instead of skipping.
  return scope.state === 'pending' || scope.state === 'retrying' ? 'waitForLock' : 'skipLocked';
}

function alterStatement({ scope, assignments, call }: PlannedChange, ids: string[]): SQL | undefined {
  if (call) return callStatement(scope.table, call, ids);
  return assignments.length > 0 ? updateStatement(scope.table, assignments, ids) : undefined;
}

export function stepsOf(transaction: Transaction, change: PlannedChange, keepsImages: boolean): Steps {
  const { scope, insertion, notify } = change;
  return {
    scope,
    taking: takingOf(change),
    keepsImages,
    values: insertion?.values ?? [],
    async alter(rows) {
      const statement = alterStatement(
        change,
        rows.map(({ id }) => id),
      );
      if (statement) await transaction.rows(statement);
      // Delivered on commit.
      if (notify) await transaction.rows(sql`select pg_notify(${notify.channel}, ${notify.payload})`);
    },
    insert:
      insertion &&
      ((rows) =>
        insertRows(
          transaction,
          insertion.table,
          insertion.values.map(({ column }) => column),
          rows.map(({ values }) => values),
        )),
  };
}

/** The statements of a batch, for no rows. */
export function statementsOf(transaction: Transaction, change: PlannedChange, keepsImages = true): SQL[] {
  const { scope, insertion } = change;
  return [
    takeStatementOf(stepsOf(transaction, change, keepsImages), guardOf(scope, [])),
    alterStatement(change, []),
    insertion &&
      insertStatement(
        insertion.table,
        insertion.values.map(({ column }) => column),
        [],
      ),
  ].filter((statement) => statement !== undefined);
}

/** Has the server plan each statement without running it. It fails as the batch would, and locks no row. */
export async function explainChange(transaction: Transaction, change: PlannedChange): Promise<void> {
  for (const statement of statementsOf(transaction, change))
    await transaction.rows(sql`explain ${statement}`);
}
