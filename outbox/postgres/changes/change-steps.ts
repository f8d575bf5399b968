import { type SQL, sql } from 'drizzle-orm';
import type { Rewrite } from '@/outbox/batches';
import type { Transaction } from '@/outbox/postgres/connection';
import { fingerprintOf, type Fingerprints, fingerprintsFrom } from './locate-rows';
import { type Assignment, type PlannedChange, rewrittenInPlace } from './planned-change';
import {
  callStatement,
  type Cell,
  guardOf,
  insertStatement,
  setTextsStatement,
  type Taking,
  updateStatement,
} from './statements';
import { cellsOf, insertRows, type Steps, takeStatementOf } from './steps';

function takingOf({ action, scope }: PlannedChange): Taking {
  if (action === 'delete' || action === 'move') return 'delete';
  if (action === 'insert') return 'read';
  // A relay that is stuck on a pending row keeps it locked nearly all the time, so we wait for the lock instead of skipping.
  return scope.state === 'pending' || scope.state === 'retrying' ? 'waitForLock' : 'skipLocked';
}

/** One UPDATE for the content and the replay's assignments, so that the owner's triggers fire once. */
function alterStatements(change: PlannedChange, rows: { id: string; texts: Cell[] }[]): SQL[] {
  const {
    scope: { table },
    assignments,
    call,
  } = change;
  const [inPlace, ids] = [rewrittenInPlace(change), rows.map(({ id }) => id)];
  const update =
    inPlace.length > 0
      ? setTextsStatement(table, inPlace, rows, assignments)
      : assignments.length > 0 && updateStatement(table, assignments, ids);
  return [update, call && callStatement(table, call, ids)].filter(
    (statement) => typeof statement === 'object',
  );
}

/** Puts a row's new payload and headers among its values. */
function rewriting(
  { rewritten = [] }: PlannedChange,
  values: Assignment[],
  rewrite: Rewrite,
): Steps['rewrite'] {
  const fields = values.map(({ column }) => rewritten.find((one) => one.column === column)?.field);
  return (row) => {
    const texts = fields.flatMap((field, index) => (field ? [[field, row.values[index]]] : []));
    const content = rewrite({ ...Object.fromEntries(texts), messageId: row.before?.messageId ?? row.id });
    return (
      content && {
        ...row,
        values: fields.map((field, index) => (field ? content[field] : row.values[index]) ?? null),
      }
    );
  };
}

export function stepsOf(
  transaction: Transaction,
  change: PlannedChange,
  keepsImages: boolean,
  rewrite?: Rewrite,
): Steps {
  const { scope, insertion, notify } = change;
  const inPlace = rewrittenInPlace(change);
  // Nothing else writes the rows afterwards, so the update can return what they have become.
  const isOneUpdate = scope.table.isPlain && !change.call && inPlace.length === 0;
  const values = insertion?.values ?? inPlace.map((column) => ({ column, expression: column.sql }));
  return {
    scope,
    taking: takingOf(change),
    keepsImages,
    values,
    rewrite: rewrite && rewriting(change, values, rewrite),
    async alter(rows) {
      const cells =
        inPlace.length > 0
          ? await cellsOf(
              transaction,
              rows.map((row) => row.values),
            )
          : [];
      const texts = rows.map(({ id }, index) => ({ id, texts: cells[index] ?? [] }));
      let altered: Fingerprints | undefined;
      for (const statement of alterStatements(change, texts)) {
        if (isOneUpdate)
          altered = await fingerprintsFrom(
            transaction,
            sql`${statement} returning ${fingerprintOf(scope.table)}`,
          );
        else await transaction.rows(statement);
      }
      // Delivered on commit.
      if (notify) await transaction.rows(sql`select pg_notify(${notify.channel}, ${notify.payload})`);
      return altered;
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
    ...alterStatements(change, []),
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
