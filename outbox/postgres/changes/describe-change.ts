import { type SQL, sql } from 'drizzle-orm';
import type { Column } from '@/outbox/postgres/catalog';
import { quoteName, render } from '@/outbox/postgres/sql';
import type { Assignment, PlannedChange } from './planned-change';

/** Without the quotes and brackets that the console adds for its own safety. */
const plainName = ({ name }: Column): string => (/^[a-z_][a-z\d_]*$/.test(name) ? name : quoteName(name));
const plainText = (fragment: SQL): string =>
  render(fragment)
    .text.replace(/^\(([^]*)\)$/, '$1')
    .trim();

const listOf = (assignments: Assignment[]): string =>
  assignments
    .map(({ column, expression }) => `  ${plainName(column)} = ${plainText(expression)}`)
    .join(',\n');

/** The change as a person would write it, for an approver to read. It is never run. */
export function describeChange({
  action,
  scope,
  assignments,
  call,
  insertion,
  rewritten = [],
}: PlannedChange): string {
  const { name } = scope.table;
  const edits = rewritten.map(({ field, column }) => ({
    column,
    expression: sql.raw(`<the changed ${field}>`),
  }));
  const isGiven = ({ column, expression }: Assignment): boolean =>
    expression !== column.sql && !edits.some((edit) => edit.column === column);
  const given = [...edits, ...(insertion?.values.filter(isGiven) ?? [])];
  const set = insertion ? assignments : [...edits, ...assignments];
  return [
    (action === 'delete' || action === 'move') && `DELETE FROM ${name}`,
    insertion &&
      `INSERT INTO ${insertion.table.name} -- a copy of each row${given.length > 0 ? `, with\n${listOf(given)}` : ''}`,
    set.length > 0 && `UPDATE ${name} SET\n${listOf(set)}`,
    call && `SELECT ${plainText(call)}\nFROM ${name}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}
