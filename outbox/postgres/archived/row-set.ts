// Archived rows are sent to the database as a typed set under their table's name, so the mapping's SQL reads them as it
// reads the table.
import { type SQL, sql } from 'drizzle-orm';
import type { StoredText } from '@/contract/long-text';
import type { BeforeImage } from '@/outbox/batches';
import type { Column, Table } from '@/outbox/postgres/catalog';
import { ownName, unnestRows } from '@/outbox/postgres/changes/statements';
import { cellsOf } from '@/outbox/postgres/changes/steps';
import type { Transaction } from '@/outbox/postgres/connection';
import { splitId } from '@/outbox/postgres/keys';
import type { Expressions, Scope } from '@/outbox/postgres/mapping';
import { commaList, quoteName, render } from '@/outbox/postgres/sql';
import { timeExpression } from '@/outbox/postgres/time';

/** The fields that a line of the archive has beside its row. */
const labels = ['messageId', 'aggregate', 'type', 'createdAt'] as const;
const labelColumn = (label: string): string => `_oc_label_${label.toLowerCase()}`;

/** The number of a row within the set, from 1. */
export const rowNumber = sql`_oc_order::int`;

const sqlToken = /'(?:[^']|'')*'|("(?:[^"]|"")+"|[\p{L}_][\p{L}\p{N}_$]*)(\s*\.\s*[^\s*])?/gu;
const unquoted = (name: string): string =>
  name.startsWith('"')
    ? name.slice(1, -1).replaceAll('""', '"')
    : name.replace(/[A-Z]/g, (c) => c.toLowerCase());
const bareName = ({ name }: Table): string => /(?:"(?:[^"]|"")+"|[^."]+)$/.exec(name)?.[0] ?? name;

/** The columns that some SQL may read. The table's name on its own stands for the whole row. */
export function columnsReadBy(table: Table, parts: SQL[]): Column[] {
  const { text } = render(commaList(parts));
  const names = new Set<string>();
  const tokens = new RegExp(sqlToken);
  for (let token; (token = tokens.exec(text));) {
    const [, name, qualifies] = token;
    if (name === undefined) continue;
    if (qualifies) tokens.lastIndex -= 1;
    else names.add(unquoted(name));
  }
  const isWholeRow = names.has(unquoted(bareName(table)));
  return table.columns.filter(({ name }) => isWholeRow || names.has(name));
}

const storedOf = (expression: NonNullable<Expressions[keyof Expressions]>): SQL =>
  'stored' in expression ? expression.stored : expression;

/** The mapped columns that some of these rows have no value for: they were added or renamed since. */
export function columnsLacking({ table, columns }: Scope, images: BeforeImage[]): Column[] {
  return columnsReadBy(table, Object.values(columns).map(storedOf)).filter(
    (column) => !table.key.includes(column) && images.some(({ row }) => !Object.hasOwn(row, column.name)),
  );
}

/** Reads from their labels those fields that need one of the `unusable` columns, or all fields that have a label. */
export function withLabels<S extends Scope>(scope: S, unusable: Column[] | 'all'): S {
  const replaced = labels.flatMap((label) => {
    const expression = scope.columns[label];
    const needsUnusable = (read: Column[]): boolean =>
      unusable === 'all' || read.some((column) => unusable.includes(column));
    if (!expression || !needsUnusable(columnsReadBy(scope.table, [storedOf(expression)]))) return [];
    const name = labelColumn(label);
    return [
      [label, label === 'createdAt' ? timeExpression(`${name}::timestamptz`) : sql.raw(`(${name})`)] as const,
    ];
  });
  return { ...scope, columns: { ...scope.columns, ...Object.fromEntries(replaced) } };
}

function textOf(table: Table, { name }: Column, { id, row }: BeforeImage): StoredText {
  if (Object.hasOwn(row, name)) return row[name] ?? null;
  // A column of the key that has been renamed is still in the row's id.
  const place = table.key.findIndex((column) => column.name === name);
  return place === -1 ? null : (splitId(table, id)[place] ?? null);
}

/** A FROM item with these rows. Only what `readers` may read is sent, so a payload rarely is. */
export async function rowSetOf(
  transaction: Transaction,
  table: Table,
  images: BeforeImage[],
  readers: SQL[],
): Promise<SQL> {
  const columns = columnsReadBy(table, readers);
  const { text } = render(commaList(readers));
  const sentLabels = labels.filter((label) => text.includes(labelColumn(label)));
  const cells = await cellsOf(
    transaction,
    images.map((image) => [
      image.id,
      ...columns.map((column) => textOf(table, column, image)),
      ...sentLabels.map((label) => image[label]),
    ]),
  );
  const values = [
    sql`_oc_order`,
    // The null is there to lend the value its column's collation.
    ...columns.map(
      (column, index) =>
        sql`coalesce(${ownName('t', 1 + index)}::${sql.raw(column.type)}, (null::${table.sql}).${column.sql}) as ${column.sql}`,
    ),
    ...sentLabels.map(
      (label, index) =>
        sql`${ownName('t', 1 + columns.length + index)} as ${sql.raw(quoteName(labelColumn(label)))}`,
    ),
  ];
  const rows = unnestRows(1 + columns.length + sentLabels.length, cells);
  return sql`(select ${commaList(values)} from ${rows}) as ${sql.raw(bareName(table))}`;
}
