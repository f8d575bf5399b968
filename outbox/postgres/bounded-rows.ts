import { type SQL, sql } from 'drizzle-orm';
import type { Table } from './catalog';
import type { Transaction } from './connection';
import { commaList } from './sql';

export interface BoundedRows {
  /** Whether these are all of the table's rows. */
  whole: boolean;
  /** A subquery, which needs an alias, of these expressions over the rows. */
  select(expressions: SQL): SQL;
}

/** All the rows of a small table; of a larger one, the first and the last by its key. No read goes beyond `most` rows. */
export async function boundedRows(
  transaction: Transaction,
  table: Table,
  most: number,
): Promise<BoundedRows> {
  const beyond = await transaction.rows(sql`select from ${table.sql} offset ${most}::int limit 1`);
  const whole = beyond.length === 0;
  const end = (expressions: SQL, direction: SQL): SQL => {
    // Qualified, so that it cannot mean one of the expressions.
    const order = commaList(table.key.map((column) => sql`${table.sql}.${column.sql} ${direction}`));
    return sql`(select ${expressions} from ${table.sql} order by ${order} limit ${Math.floor(most / 2)}::int)`;
  };
  return {
    whole,
    select: (expressions) =>
      whole || !table.keyIsUnique
        ? sql`(select ${expressions} from ${table.sql} limit ${most}::int)`
        : sql`(${end(expressions, sql`asc`)} union all ${end(expressions, sql`desc`)})`,
  };
}
