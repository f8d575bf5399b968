// An archived row is inserted as the replay would have left it, so that no trigger or reader sees it as sent first.
import { type SQL, sql } from 'drizzle-orm';
import type { Image } from '@/contract/change-summary';
import type { Table } from '@/outbox/postgres/catalog';
import type { Assignment, PlannedChange } from '@/outbox/postgres/changes/planned-change';
import { render } from '@/outbox/postgres/sql';

export const isCopied = ({ column, expression }: Assignment): boolean => expression === column.sql;
const isDefault = ({ expression }: Assignment): boolean =>
  /^\(\s*default\s*\)$/i.test(render(expression).text);

export const textOfValue = ({ column, expression }: Assignment): SQL =>
  sql`${expression}::${sql.raw(column.type)}::text`;

/** Where an archived row goes, and what it is given. A column that the table has gained since takes its default. */
export function resentValues(
  { scope: { table }, assignments, insertion }: PlannedChange,
  row?: Image,
): { table: Table; values: Assignment[] } {
  const inPlace = table.columns
    .filter(({ generated }) => !generated)
    .map((column) => assignments.find((set) => set.column === column) ?? { column, expression: column.sql });
  const values = (insertion?.values ?? inPlace).filter((value) =>
    isCopied(value) ? !row || Object.hasOwn(row, value.column.name) : !isDefault(value),
  );
  return { table: insertion?.table ?? table, values };
}
