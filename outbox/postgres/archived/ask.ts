import { type SQL, sql } from 'drizzle-orm';
import type { BeforeImage } from '@/outbox/batches';
import type { Transaction } from '@/outbox/postgres/connection';
import type { StateScope } from '@/outbox/postgres/mapping';
import { commaList } from '@/outbox/postgres/sql';
import { isSourceError } from '@/outbox/source-error';
import { columnsLacking, columnsReadBy, rowNumber, rowSetOf, withLabels } from './row-set';

type Question = (scope: StateScope) => { values: SQL[]; condition: SQL };

/** Asks by the rows' columns and, if their types no longer take the archived values, by their labels. */
export async function ask<Row extends (string | null)[]>(
  transaction: Transaction,
  mapped: StateScope,
  images: BeforeImage[],
  question: Question,
): Promise<{ rows: Row[]; doubt?: string }> {
  const lacking = columnsLacking(mapped, images);
  for (const scope of [withLabels(mapped, lacking), withLabels(mapped, 'all')]) {
    const { values, condition } = question(scope);
    const needed = columnsReadBy(scope.table, [...values, condition]).filter((read) =>
      lacking.includes(read),
    );
    try {
      const rows = await transaction.savepoint(async () => {
        const set = await rowSetOf(transaction, scope.table, images, [...values, condition]);
        return transaction.texts<Row>(
          sql`select ${commaList(values)} from ${set} where ${condition} order by ${rowNumber}`,
        );
      });
      const names = needed.map(({ name }) => `\`${name}\``).join(' or ');
      return { rows, doubt: names ? `They were archived with no column ${names}` : undefined };
    } catch (error) {
      if (!isSourceError(error, 'invalidValue', 'rowRefused', 'schemaChanged')) throw error;
    }
  }
  return { rows: [], doubt: "Their values do not fit the table's columns as those are now" };
}
