import { type SQL, sql } from 'drizzle-orm';
import type { Target } from '@/outbox/batches';
import type { Column, Table } from '@/outbox/postgres/catalog';
import { hasIdIn, idOf, keyColumns, splitId } from '@/outbox/postgres/keys';
import type { Expressions, Scope } from '@/outbox/postgres/mapping';
import { asJsonBytes } from '@/outbox/postgres/pool/json-bytes';
import { allOf, asText, commaList, textArray } from '@/outbox/postgres/sql';
import { stageIfLong } from '@/outbox/postgres/staged-texts';
import { timeText } from '@/outbox/postgres/time';
import type { Assignment } from './planned-change';
import { hasVersion } from './versions';

/** `read` is for rows that stay as they are. */
export type Taking = 'skipLocked' | 'waitForLock' | 'delete' | 'read';

export const ownName = (prefix: string, index: number): SQL => sql.raw(`_oc_${prefix}${index}`);
const typed = (text: SQL, { type }: Column): SQL => sql`${text}::${sql.raw(type)}`;

/** Matches the frozen rows that are still as they were. */
export function guardOf(scope: Scope, targets: Target[]): SQL {
  return allOf(
    hasIdIn(
      scope.table,
      targets.map(({ id }) => id),
    ),
    scope.predicate,
    hasVersion(scope, targets),
  );
}

/** What an archived row can be found and held by. */
function labelsOf({ messageId, aggregate, type, createdAt, finishedAt }: Expressions): SQL {
  return sql`${asText(messageId)} as _oc_message, ${asText(aggregate)} as _oc_aggregate, ${asText(type)} as _oc_type, ${timeText(createdAt)} as _oc_created, ${timeText(finishedAt)} as _oc_finished`;
}

/** Each column as `_oc_c<n>` and each value as `_oc_v<n>`, all as text. */
export function rowTexts({ table, columns }: Scope, values: Assignment[], stagesLongTexts = false): SQL[] {
  const textOf = (value: SQL): SQL =>
    stagesLongTexts ? stageIfLong(asText(value), idOf(table)) : asText(value);
  return [
    labelsOf(columns),
    ...table.columns.map((column, index) => sql`${textOf(column.sql)} as ${ownName('c', index)}`),
    ...values.map(({ expression }, index) => sql`${textOf(expression)} as ${ownName('v', index)}`),
  ];
}

/** The same as `rowTexts` with no values, but the columns arrive as the bytes of JSON strings. */
export function quotedRowTexts({ table, columns }: Scope): SQL[] {
  return [
    labelsOf(columns),
    ...table.columns.map(
      (column, index) => sql`${asJsonBytes(asText(column.sql))} as ${ownName('c', index)}`,
    ),
  ];
}

/** Locks or deletes rows, and returns what they were. A delete needs no UPDATE grant, as a lock would. */
export function takeStatement(table: Table, taking: Taking, guard: SQL, texts: SQL[]): SQL {
  const returned = commaList([sql`${idOf(table)} as _oc_id`, sql`xmin::text as _oc_version`, ...texts]);
  if (taking === 'delete') return sql`delete from ${table.sql}\nwhere ${guard}\nreturning ${returned}`;
  const select = sql`select ${returned}\nfrom ${table.sql}\nwhere ${guard}`;
  if (taking === 'read') return select;
  return sql`${select}\nfor no key update${sql.raw(taking === 'skipLocked' ? ' skip locked' : '')}`;
}

const assignmentSql = ({ column, expression }: Assignment): SQL => sql`${column.sql} = ${expression}`;

export function updateStatement(table: Table, assignments: Assignment[], ids: string[]): SQL {
  const sets = commaList(assignments.map(assignmentSql));
  return sql`update ${table.sql}\nset ${sets}\nwhere ${hasIdIn(table, ids)}`;
}

export function callStatement(table: Table, call: SQL, ids: string[]): SQL {
  return sql`select ${call}::text is null\nfrom ${table.sql}\nwhere ${hasIdIn(table, ids)}`;
}

/** A text to write, or SQL that gives it. */
export type Cell = string | SQL | null;

function arrayOf(cells: Cell[]): SQL {
  if (cells.every((cell) => cell === null || typeof cell === 'string')) return textArray(cells);
  return sql`array[${commaList(cells.map((cell) => sql`${cell}::text`))}]`;
}

export function unnestRows(width: number, rows: Cell[][]): SQL {
  const indexes = Array.from({ length: width }, (_, index) => index);
  const arrays = commaList(indexes.map((index) => arrayOf(rows.map((row) => row[index] ?? null))));
  return sql`unnest(${arrays}) with ordinality as _oc_rows (${commaList(indexes.map((index) => ownName('t', index)))}, _oc_order)`;
}

/** Inserts rows, given as their columns' texts, in the order given. */
export function insertStatement(table: Table, columns: Column[], rows: Cell[][]): SQL {
  return sql`insert into ${table.sql} (${commaList(columns.map((column) => column.sql))}) overriding system value
select ${commaList(columns.map((column, index) => typed(ownName('t', index), column)))}
from ${unnestRows(columns.length, rows)} order by _oc_order
returning ${idOf(table)} as id`;
}

/** Sets columns to the texts that each row has for them, and makes any further `assignments` with it. */
export function setTextsStatement(
  table: Table,
  columns: Column[],
  rows: { id: string; texts: Cell[] }[],
  assignments: Assignment[] = [],
): SQL {
  const all = [...columns, ...table.key];
  const values = all.map((column, index) => typed(ownName('t', index), column));
  const sets = commaList([
    ...columns.map((column, index) => sql`${column.sql} = ${values[index]}`),
    ...assignments.map(assignmentSql),
  ]);
  return sql`update ${table.sql}
set ${sets}
from ${unnestRows(
    all.length,
    rows.map(({ id, texts }) => [...texts, ...splitId(table, id)]),
  )}
where (${keyColumns(table)}) = (${commaList(values.slice(columns.length))})`;
}
