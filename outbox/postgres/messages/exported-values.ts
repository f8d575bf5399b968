import type { SQL } from 'drizzle-orm';
import { minute } from '@/contract/duration';
import { limits } from '@/contract/limits';
import type { ExportedValue, MessageAddress, ScannedRow, StoredValue, WholeRow } from '@/outbox/messages';
import { hasIdIn } from '@/outbox/postgres/keys';
import type { SourceDatabase } from '@/outbox/postgres/source-database';
import type { RowQuery } from '@/outbox/row-query';
import { locateMessage } from './locate-message';
import { type ListedScope, narrowed, selectedScopes } from './scopes';
import { inOrderOf } from './summaries';
import { readValues, readWholeText } from './values';

/** `rowOf` gives the scope that holds the value's row alone. Few values are cut, so it is seldom called. */
function exported(
  database: SourceDatabase,
  rowOf: () => ListedScope,
  expression: SQL,
  value: StoredValue,
): ExportedValue {
  return {
    ...value,
    readWhole: (consume) =>
      database.read((transaction) => consume(readWholeText(transaction, rowOf(), expression)), {
        statementMs: minute,
      }),
  };
}

export function readPayload(
  database: SourceDatabase,
  address: MessageAddress,
): Promise<ExportedValue | null> {
  return database.read(async (transaction, mapping) => {
    const { scope } = await locateMessage(transaction, mapping, address);
    const expression = scope.columns.payload;
    const [row] = await readValues(transaction, scope, [{ expression, most: limits.valueShown }], 1);
    const value = row?.values[0];
    return expression && value ? exported(database, () => scope, expression, value) : null;
  });
}

export function readWholeRows(
  database: SourceDatabase,
  query: RowQuery,
  scanned: ScannedRow[],
  longest: number,
): Promise<WholeRow[]> {
  return database.read(async (transaction, mapping) => {
    const scope = scanned[0] && selectedScopes(mapping, query)[scanned[0].cursor.scope];
    if (!scope) return [];
    const { table } = scope;
    const ids = scanned.map(({ id }) => id);
    const wanted = table.columns.map((column) => ({ expression: column.sql, most: longest }));
    const rows = await readValues(transaction, narrowed(scope, hasIdIn(table, ids)), wanted, ids.length);
    return inOrderOf(ids, rows).map(({ id, state, values }) => {
      const rowOf = (): ListedScope => ({ ...scope, predicate: hasIdIn(table, [id]) });
      const columns = table.columns.map(({ name, sql }, index) => {
        const value = values[index];
        return { name, value: value ? exported(database, rowOf, sql, value) : null };
      });
      return { id, state, columns };
    });
  });
}
