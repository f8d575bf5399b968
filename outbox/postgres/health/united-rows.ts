import { type SQL, sql } from 'drizzle-orm';
import type { Scope } from '@/outbox/postgres/mapping';
import { commaList, quoteName } from '@/outbox/postgres/sql';
import { type TimeExpression, timeExpression } from '@/outbox/postgres/time';

type Expression = SQL | TimeExpression;

const expressionsIn = ({ columns }: Scope): Map<string, Expression> => new Map(Object.entries(columns));
const nameOf = (field: string): string => quoteName(`_oc_united_${field}`);

/** The rows of two tables as those of one view, for reading. Both tables have the columns of the first one's key. */
export function unitedRows(first: Scope, second: Scope): Scope {
  const fields = [...new Map([...expressionsIn(first), ...expressionsIn(second)])];
  function select(scope: Scope): SQL {
    const values = fields.map(([field]) => {
      const own = expressionsIn(scope).get(field) ?? sql`null`;
      return sql`${'stored' in own ? own.toInstant() : own} as ${sql.raw(nameOf(field))}`;
    });
    const key = first.table.key.map((column) => column.sql);
    return sql`select ${commaList([...key, ...values])} from ${scope.table.sql} where ${scope.predicate}`;
  }
  const columns = fields.map(([field, expression]) => [
    field,
    'stored' in expression ? timeExpression(nameOf(field)) : sql.raw(nameOf(field)),
  ]);
  const view = sql`(${select(first)} union all ${select(second)}) _oc_united`;
  return {
    table: { ...first.table, sql: view, kind: 'view', keyIsUnique: false },
    predicate: sql`true`,
    columns: Object.fromEntries(columns),
  };
}
