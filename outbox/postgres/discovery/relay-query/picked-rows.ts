import { constantIn, valueOf } from '@/outbox/postgres/discovery/conditions';
import type { Shape, ShapeColumn } from '@/outbox/postgres/discovery/shapes';
import type { Node } from '@/outbox/postgres/parser';
import { columnNamesIn, isEquality } from './expressions';
import { allOf, anyOf, type Formula, replaceAtoms, sqlOf, withoutOuterNots } from './formulas';
import { type From, withoutAliases, withoutJoins } from './joins';
import {
  flattenJoins,
  type FromItem,
  type Query,
  queryOf,
  type TableName,
  tablesIn,
  withQueriesInlined,
} from './queries';

/** Which rows of the outbox a statement takes, and what it does to them. */
export interface PickedRows extends Pick<Query, 'order' | 'assignments' | 'deletes'> {
  /** Over one row of the table, which has no alias. Other tables appear in subqueries. */
  condition: Formula;
  /** The conditions that compare a row with other rows of the outbox, and so hold it back only for a time. */
  orderGuards: Node[];
}

export function namesTable({ schemaname, relname }: TableName, { schema, name }: Shape): boolean {
  return relname === name && (schemaname ?? schema) === schema;
}

/** The constant that the statement gives a column as it takes a row. */
export function valueAssignedTo({ assignments }: PickedRows, column: ShapeColumn): string | undefined {
  const literal = constantIn(assignments.find(({ name }) => name === column.name)?.val);
  return literal && valueOf(literal);
}

const readsTable = (tree: unknown, table: Shape): boolean =>
  tablesIn(tree).some((name) => namesTable(name, table));

/** The subquery of `id IN (SELECT id ...)`, `id = (SELECT id ...)` or `id = ANY (ARRAY(SELECT id ...))`. */
function selectingSubquery(node: Node): Node | undefined {
  if ('SubLink' in node)
    return node.SubLink.subLinkType === 'ANY_SUBLINK' ? node.SubLink.subselect : undefined;
  const right = isEquality(node) && 'A_Expr' in node ? node.A_Expr.rexpr : undefined;
  return right && 'SubLink' in right ? right.SubLink.subselect : undefined;
}

/** The innermost order is the one in which rows are picked. */
function combine(query: Query, inner: PickedRows[], condition: Formula): PickedRows {
  const all = [query, ...inner];
  return {
    condition,
    order: all.findLast(({ order }) => order.length > 0)?.order ?? [],
    assignments: all.flatMap(({ assignments }) => assignments),
    deletes: all.some(({ deletes }) => deletes),
    orderGuards: inner.flatMap(({ orderGuards }) => orderGuards),
  };
}

function pickedByItem({ node, leftJoinedOn }: FromItem, table: Shape): PickedRows | undefined {
  return 'RangeSubselect' in node && !leftJoinedOn
    ? pickedBy(node.RangeSubselect.subquery, table)
    : undefined;
}

function pickedBy(statement: Node | undefined, table: Shape): PickedRows | undefined {
  const query = queryOf(statement);
  if (!query) return undefined;
  if (query.alternatives) {
    const sides = query.alternatives.flatMap((side) => pickedBy(side, table) ?? []);
    return sides.length > 0
      ? combine(query, sides, anyOf(...sides.map(({ condition }) => condition)))
      : undefined;
  }

  const { items, conditions: joinConditions } = flattenJoins(query.from);
  const direct = items.find(({ node }) => 'RangeVar' in node && readsTable(node, table));
  const own = items.filter((item) => item === direct || pickedByItem(item, table));
  if (own.length === 0) return undefined;
  const from: From = { table, own, others: items.filter((item) => !own.includes(item)) };
  const inFrom = own.flatMap((item) => pickedByItem(item, table) ?? []);
  // A column that the table lacks was made by an inner query, as the rank of a row in its aggregate is.
  const isComputed = (name: string): boolean =>
    inFrom.length > 0 && !table.columns.some((column) => column.name === name);

  const inWhere: PickedRows[] = [];
  const orderGuards: Node[] = [];
  const where = withoutJoins(withoutOuterNots(allOf(...joinConditions, query.where ?? true)), from);
  const condition = replaceAtoms(where, (atom) => {
    const selected = pickedBy(selectingSubquery(atom), table);
    if (selected) {
      inWhere.push(selected);
      return selected.condition;
    }
    const plain = withoutAliases(atom, from);
    if (!readsTable(atom, table) && !columnNamesIn(plain).some(isComputed)) return plain;
    orderGuards.push(plain);
    return true;
  });
  const picked = combine(
    withoutAliases(query, from),
    [...inFrom, ...inWhere],
    allOf(...inFrom.map((one) => one.condition), condition),
  );
  return { ...picked, orderGuards: [...picked.orderGuards, ...orderGuards] };
}

/** Undefined if the statement takes no rows from this table. */
export function pickedRowsOf(statement: Node, table: Shape): PickedRows | undefined {
  const [main, ...named] = withQueriesInlined(statement).flatMap((query) => pickedBy(query, table) ?? []);
  if (!main || main.assignments.length > 0) return main;
  // A statement may select rows in one WITH query, claim them in another, and return those of the first.
  const claiming = named.find(
    (one) => (one.assignments.length > 0 || one.deletes) && sqlOf(one.condition) === sqlOf(main.condition),
  );
  return claiming ?? main;
}
