import { type SQL, sql } from 'drizzle-orm';
import { z } from 'zod';
import { ConsoleError } from '@/contract/errors';
import type { Column, Table } from './catalog';
import { commaList, textArray } from './sql';

export function keyOf(table: Table): Column[] {
  if (table.key.length > 0) return table.key;
  throw new ConsoleError(
    'not-supported',
    `Table ${table.name} has no primary key. Name its key columns in \`key\`.`,
  );
}

/** `a, b`: for an ORDER BY, or in parentheses for a row comparison. */
export function keyColumns(table: Table): SQL {
  return commaList(keyOf(table).map((column) => column.sql));
}

/** A row's id: its key's text, or for a composite key a JSON array of texts. */
export function idOf(table: Table): SQL {
  const texts = commaList(keyOf(table).map((column) => sql`${column.sql}::text`));
  return table.key.length === 1 ? texts : sql`array_to_json(array[${texts}])::text`;
}

/** The texts of the key's columns. */
export function splitId(table: Table, id: string): string[] {
  const key = keyOf(table);
  if (key.length === 1) return [id];
  try {
    return z.array(z.string()).length(key.length).parse(JSON.parse(id));
  } catch {
    const names = key.map((column) => column.name).join(', ');
    throw new ConsoleError(
      'invalid-input',
      `An id of ${table.name} is a JSON array of texts, one for each of ${names}.`,
    );
  }
}

/** One id as typed values, `a, b`, to compare with `keyColumns`. */
export function keyValues(table: Table, id: string): SQL {
  const parts = splitId(table, id);
  return commaList(table.key.map((column, index) => sql`${parts[index]}::text::${sql.raw(column.type)}`));
}

/** Matches the rows with these ids, through the key's index. An id of the wrong type fails with class 22. */
export function hasIdIn(table: Table, ids: string[]): SQL {
  const key = keyOf(table);
  const parts = key.length > 1 ? ids.map((id) => splitId(table, id)) : undefined;
  const arrays = key.map(
    (column, index) =>
      sql`${textArray(parts?.map((part) => part[index] ?? null) ?? ids)}::${sql.raw(column.type)}[]`,
  );
  return table.key.length === 1
    ? sql`(${keyColumns(table)} = any(${commaList(arrays)}))`
    : sql`((${keyColumns(table)}) in (select * from unnest(${commaList(arrays)})))`;
}
