import type { Mapping } from '@/outbox/postgres/mapping';
import { type Assignments, assignmentTexts, expressionOf, mappedColumn, nowAs } from './assignments';
import type { Shape } from './shapes';
import { columnsFor } from './vocabulary';

const carried = [
  'messageId',
  'type',
  'aggregate',
  'aggregateType',
  'payload',
  'headers',
  'createdAt',
] as const;

/** Moves a row back from its dead-letter table. Undefined where a required column has nothing to be filled from. */
export function proposeMove(
  { settings, main }: Mapping,
  outbox: Shape,
  deadLetters: Shape,
  resets: Assignments,
): { values?: string[]; omit?: string[] } | undefined {
  const values = new Map(resets);
  const deadLetterColumn = (name: string): Shape['columns'][number] | undefined =>
    deadLetters.columns.find((column) => column.name === name);
  const ownColumns = typeof settings.states.dead === 'object' ? settings.states.dead.columns : {};
  for (const part of carried) {
    const column = mappedColumn(outbox, settings.columns[part]);
    const from = expressionOf(ownColumns[part]);
    if (column && from && !deadLetterColumn(column.name)) values.set(column, from);
  }
  const createdAt = mappedColumn(outbox, settings.columns.createdAt);
  if (createdAt && !createdAt.hasDefault && !deadLetterColumn(createdAt.name) && !values.has(createdAt))
    values.set(createdAt, nowAs(settings.columns.createdAt));

  // The message gets back the id that it had. A dead letter's own serial number would collide with another's.
  const omit: string[] = [];
  const key = outbox.columns.find(
    ({ name }) => main.table.key.length === 1 && name === main.table.key[0]?.name,
  );
  const original = columnsFor(deadLetters, 'originalId').find(
    ({ name, kind }) => kind === key?.kind && !outbox.columns.some((column) => column.name === name),
  );
  if (key && original) values.set(key, original.quoted);
  else if (key?.kind === 'integer' && key.hasDefault && deadLetterColumn(key.name)?.hasDefault)
    omit.push(key.name);

  const required = outbox.columns.filter(
    (column) => column.notNull && !column.hasDefault && !values.has(column) && !deadLetterColumn(column.name),
  );
  for (const column of required) {
    if (!columnsFor(outbox, 'updatedAt').includes(column) || column.kind !== createdAt?.kind)
      return undefined;
    values.set(column, nowAs(settings.columns.createdAt));
  }
  return {
    values: values.size > 0 ? assignmentTexts(values) : undefined,
    omit: omit.length > 0 ? omit : undefined,
  };
}
