import { ConsoleError } from '@/contract/errors';
import { MissingValues } from '@/outbox/discovery';
import { ask, assume } from '@/outbox/postgres/discovery/inference';
import type { Shape } from '@/outbox/postgres/discovery/shapes';
import { compact } from '@/outbox/postgres/discovery/vocabulary';
import { type Node, nodesIn, replaceNodes } from '@/outbox/postgres/parser';
import { type TableName, tablesIn, withQueriesInlined } from './queries';
import type { RelayStatement } from './read-relay-query';

// A template, or a query over entities, has the code's names for a table and its columns. The catalog has the real ones.

type Name = RelayStatement['names'][number];

function markFor(identifier: string | undefined, { names }: RelayStatement): Name | undefined {
  return names[Number(/^\{(\d+)\}$/.exec(identifier ?? '')?.[1])];
}

/** `OutboxEventEntity`, `OUTBOX_EVENTS_TABLE` and `schema.outboxEvents` all have the stem of `outbox_events`. */
const stemOf = (name: string): string =>
  compact(name.split('.').at(-1) ?? '').replace(/s?(?:(?:jpa)?entity|model|record|table(?:name)?)?$/, '');

/** `outbox.nextTryAt` and `COL_NEXT_TRY_AT` are `next_try_at`. */
function columnFor(name: string, { columns }: Shape): string | undefined {
  const field = compact(name.split('.').at(-1) ?? '');
  const spellings = [field, field.replace(/^(column|col)|(column|col|field)(name)?$/, '')];
  return columns.find((column) => spellings.includes(compact(column.name)))?.name;
}

/** The columns that the statement spells out, which the table must have. */
function plainColumnsOf(statement: RelayStatement): string[] {
  const conditions = nodesIn(statement.node).flatMap((node) =>
    'whereClause' in node ? [node.whereClause] : [],
  );
  return nodesIn(conditions)
    .flatMap((node) => ('ColumnRef' in node ? (node.ColumnRef.fields?.slice(-1) ?? []) : []))
    .flatMap((field) => ('String' in field ? (field.String.sval ?? []) : []))
    .filter((name) => !markFor(name, statement));
}

function tableFor(mark: Name, statement: RelayStatement, shapes: Shape[], likely: Shape[]): Shape {
  const { name, written, given } = mark;
  const exact = shapes.filter((shape) => given === shape.name || given === `${shape.schema}.${shape.name}`);
  const alike = shapes.filter((shape) => stemOf(shape.name) === stemOf(given ?? name));
  const fitting = likely.filter((shape) => plainColumnsOf(statement).every((one) => columnFor(one, shape)));
  const found = [exact, alike, given === undefined ? fitting : []].find(({ length }) => length > 0) ?? [];
  if (found[0] && new Set(found.map((shape) => shape.name)).size === 1) return found[0];
  throw new ConsoleError(
    given === undefined ? 'invalid-input' : 'not-found',
    given === undefined
      ? `The relay's query has ${written} in place of a table. Name the table with --table NAME.`
      : `This database has no table named ${given}.`,
  );
}

function withNames(statement: RelayStatement, table: Shape, polled: TableName): Node {
  const missing = new Set<Name>();
  function column(identifier = ''): string {
    const mark = markFor(identifier, statement);
    const found = columnFor(mark?.given ?? mark?.name ?? identifier, table);
    if (!mark) return (statement.namesEntities && found) || identifier;
    if (!found && mark.given === undefined) missing.add(mark);
    return found ?? mark.given ?? identifier;
  }
  const relation = (identifier = ''): string => {
    const mark = markFor(identifier, statement);
    return identifier === polled.relname ? table.name : (mark?.given ?? mark?.name ?? identifier);
  };
  function rename(node: Node): Node | undefined {
    if ('relname' in node) {
      const { schemaname, relname } = node as TableName;
      const schema = markFor(schemaname, statement);
      const givenSchema = markFor(relname, statement)?.given?.includes('.') ? table.schema : undefined;
      const renamed = {
        relname: relation(relname),
        schemaname: schema ? schema.given : (schemaname ?? givenSchema),
      };
      return { ...node, ...renamed };
    }
    if ('ResTarget' in node && node.ResTarget.name) {
      const { name, val } = node.ResTarget;
      return { ResTarget: { ...node.ResTarget, name: column(name), val: replaceNodes(val, rename) } };
    }
    if (!('ColumnRef' in node)) return undefined;
    const fields = node.ColumnRef.fields?.map((field, index, { length }) =>
      'String' in field
        ? { String: { sval: (index < length - 1 ? relation : column)(field.String.sval) } }
        : field,
    );
    return { ColumnRef: { fields } };
  }
  const node = replaceNodes(statement.node, rename);
  if (missing.size > 0)
    throw new MissingValues(
      [...missing].map(({ name, written }) => ({ name, usedIn: `the column ${written}` })),
    );
  return node;
}

/** The statement with the database's names. A table that it does not name is the only one of `likely` that fits. */
export function withRealNames(statement: RelayStatement, shapes: Shape[], likely: Shape[]): RelayStatement {
  if (statement.names.length === 0 && !statement.namesEntities) return statement;
  const [polled] = tablesIn(withQueriesInlined(statement.node));
  if (!polled?.relname) return statement;
  const mark = markFor(polled.relname, statement);
  const spelledOut = mark ? undefined : shapes.find(({ name }) => name === polled.relname);
  if (!mark && !spelledOut && !statement.namesEntities) return statement;
  const name = mark ?? { name: polled.relname, written: polled.relname };
  const table = spelledOut ?? tableFor(name, statement, shapes, likely);
  const note = assume(`\`${name.written}\` in the relay's query is taken to be ${table.qualified}.`);
  const isGuessed = !spelledOut && mark?.given === undefined;
  return {
    ...statement,
    node: withNames(statement, table, polled),
    notes: [
      ...statement.notes,
      ...(isGuessed
        ? [ask(note, `Is ${table.qualified} the table that this query reads?`, 'backlog', 'dead')]
        : []),
    ],
  };
}
