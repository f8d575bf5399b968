// An edit and a correction are the source's replay, with a payload or headers that differ from row to row.
import { sql } from 'drizzle-orm';
import type { ContentField } from '@/contract/content-change';
import type { Column } from '@/outbox/postgres/catalog';
import type { Transaction } from '@/outbox/postgres/connection';
import { nowAs } from '@/outbox/postgres/discovery/assignments';
import { shapeOf } from '@/outbox/postgres/discovery/shapes';
import type { Mapping, Scope, StateScope } from '@/outbox/postgres/mapping';
import { columnBehind } from '@/outbox/postgres/messages/conditions';
import { fragment, render } from '@/outbox/postgres/sql';
import { type Assignment, type PlannedChange, refuse } from './planned-change';

type PlanReplay = () => Promise<PlannedChange>;

/** The column that holds a field, if its text can be rewritten. */
export function contentColumnOf({ table, columns }: Scope, field: ContentField): Column {
  const expression = columns[field] ?? refuse(`The mapping has no \`columns.${field}\`.`);
  const column = columnBehind(table, expression);
  if (!column || column.generated)
    refuse(`\`columns.${field}\` is not a plain column, so it cannot be written to.`);
  if (column.type === 'bytea')
    refuse(`The column ${column.name} is binary. Only text and JSON can be edited.`);
  return column;
}

/** Where a field's text goes. A replay that rewrites the field itself would make the diff untrue. */
function withContent(change: PlannedChange, fields: ContentField[]): PlannedChange {
  const { scope, insertion, assignments } = change;
  const rewritten = fields.map((field) => {
    const own = contentColumnOf(scope, field);
    const isCopyOfOwn = ({ expression }: Assignment): boolean =>
      columnBehind(scope.table, expression) === own;
    const column = insertion ? insertion.values.find(isCopyOfOwn)?.column : own;
    if (!column || (!insertion && assignments.some((assignment) => assignment.column === own)))
      refuse(`The source's replay writes ${own.name} itself, so its ${field} cannot be edited as well.`);
    return { field, column };
  });
  return { ...change, rewritten };
}

export async function planEdit(
  { settings }: Mapping,
  scope: StateScope,
  fields: ContentField[],
  planReplay: PlanReplay,
): Promise<PlannedChange> {
  const isDead = scope.state === 'dead';
  const change: PlannedChange = isDead ? await planReplay() : { action: 'set', scope, assignments: [] };
  const { reads } = settings.relay;
  if (reads === 'wal' && !change.insertion)
    refuse(
      'This relay reads inserts from the WAL, so it would never see an edit of a row. Correct the message instead, which inserts a new one.',
    );
  if (reads === 'cursor' && isDead && !change.insertion)
    refuse(
      "This relay's cursor has passed these rows, so it would never see an edit of them. That takes `replay.move` or `replay.copy`.",
    );
  return withContent(change, fields);
}

const randomId = sql`gen_random_uuid()`;
const takesRandomId = ({ type }: Column): boolean => /^(uuid|text|character varying|bpchar)$/.test(type);

/** The values that make a copy a new message. Null leaves a column to its default. */
async function newMessageValues(
  transaction: Transaction,
  { main, settings }: Mapping,
): Promise<Map<Column, Assignment['expression'] | null>> {
  const { table, columns } = main;
  const defaults = (await shapeOf(transaction, table)).columns.filter(({ hasDefault }) => hasDefault);
  const hasDefault = (column: Column): boolean => defaults.some(({ name }) => name === column.name);
  const behind = (expression: Assignment['expression'] | undefined): Column[] =>
    [expression && columnBehind(table, expression)].filter((column) => column !== undefined);
  const values = new Map<Column, Assignment['expression'] | null>();

  for (const column of [columns.finishedAt?.stored, columns.leaseUntil?.stored, columns.error].flatMap(
    behind,
  ))
    if (!column.notNull) values.set(column, sql`NULL`);
  for (const column of behind(columns.attempts)) values.set(column, sql`0`);
  for (const column of behind(columns.sequence).filter(hasDefault)) values.set(column, null);
  const [createdAt] = behind(columns.createdAt?.stored);
  if (createdAt) values.set(createdAt, fragment(nowAs(settings.columns.createdAt)));

  const [messageId] = behind(columns.messageId);
  if (columns.messageId && !messageId)
    refuse('`columns.messageId` is not a plain column, so a correction could not get a new message id.');
  // Of a composite key, a part such as the tenant stays as it is.
  const keyParts = table.key.filter(
    (column) => column !== createdAt && (hasDefault(column) || table.key.length === 1),
  );
  for (const column of [...keyParts, ...(messageId ? [messageId] : [])]) {
    if (!takesRandomId(column) && !hasDefault(column))
      refuse(
        `A correction needs a new ${column.name}, but that column has no default and cannot hold a UUID.`,
      );
    values.set(column, takesRandomId(column) ? randomId : null);
  }
  if (!table.key.some((column) => values.has(column)))
    refuse(`No part of the key of ${table.name} can be given a new value.`);
  return values;
}

export async function planCorrection(
  transaction: Transaction,
  mapping: Mapping,
  scope: StateScope,
  fields: ContentField[],
  planReplay: PlanReplay,
): Promise<PlannedChange> {
  const { table } = mapping.main;
  const { call, assignments, insertion, notify } = await planReplay();
  if (call || (insertion ?? scope).table.oid !== table.oid)
    refuse(
      "The source's replay does not say what a new row of its table looks like, so no correction can be made from it.",
    );
  const isDefault = ({ expression }: Assignment): boolean =>
    /^\(?\s*default\s*\)?$/i.test(render(expression).text);
  const copied = table.columns
    .filter(({ generated }) => !generated)
    .map((column) => ({ column, expression: column.sql }));
  const replayed = insertion?.values ?? [...copied, ...assignments];
  const values = new Map([
    ...replayed.map((one) => [one.column, isDefault(one) ? null : one.expression] as const),
    ...(await newMessageValues(transaction, mapping)),
  ]);
  const given = [...values].flatMap(([column, expression]) => (expression ? [{ column, expression }] : []));
  return withContent(
    { action: 'insert', scope, assignments: [], insertion: { table, values: given }, notify },
    fields,
  );
}
