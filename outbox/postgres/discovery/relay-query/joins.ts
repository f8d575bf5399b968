import type { Shape } from '@/outbox/postgres/discovery/shapes';
import { lastName, type Node, nodesIn, replaceNodes } from '@/outbox/postgres/parser';
import { isEquality } from './expressions';
import { allOf, columnNode, conjunctsOf, type Formula } from './formulas';
import type { FromItem } from './queries';

/** One query's FROM list: the items that are the outbox's rows, and the others. */
export interface From {
  table: Shape;
  own: FromItem[];
  others: FromItem[];
}

function referenceOf(node: Node): { qualifier?: string; column?: string } | undefined {
  if (!('ColumnRef' in node)) return undefined;
  const { fields = [] } = node.ColumnRef;
  return { qualifier: lastName(fields.slice(0, -1)), column: lastName(fields) };
}

/** Inside a subquery, an unqualified name belongs to the subquery's own table. */
function replaceColumns<Tree>(
  tree: Tree,
  replace: (reference: { qualifier?: string; column?: string }, isInSubquery: boolean) => Node | undefined,
  isInSubquery = false,
): Tree {
  return replaceNodes(tree, (node) => {
    if ('SelectStmt' in node)
      return { SelectStmt: replaceColumns({ ...node.SelectStmt, lockingClause: undefined }, replace, true) };
    const reference = referenceOf(node);
    return reference && (reference.qualifier || !isInSubquery) ? replace(reference, isInSubquery) : undefined;
  });
}

function subqueryOver({ node }: FromItem, condition: Formula, column?: Node): Node {
  const SelectStmt = {
    targetList: column && [{ ResTarget: { val: column } }],
    fromClause: [node],
    whereClause: typeof condition === 'object' ? condition : undefined,
    limitCount: column && { A_Const: { ival: { ival: 1 } } },
    limitOption: column && ('LIMIT_OPTION_COUNT' as const),
    op: 'SETOP_NONE' as const,
  };
  return { SubLink: { subLinkType: column ? 'EXPR_SUBLINK' : 'EXISTS_SUBLINK', subselect: { SelectStmt } } };
}

function itemsIn(condition: Node, { own, others }: From): FromItem[] {
  const qualifiers = nodesIn(condition).map((node) => referenceOf(node)?.qualifier);
  return [...own, ...others].filter(({ name }) => name && qualifiers.includes(name));
}

/** `outbox.id = batch.id`, which only says that two items are the same row. */
function joinsOwnItems(condition: Node, from: From): boolean {
  const items = itemsIn(condition, from);
  const names = new Set(nodesIn(condition).flatMap((node) => referenceOf(node)?.column ?? []));
  return (
    isEquality(condition) &&
    names.size === 1 &&
    items.length === 2 &&
    items.every((item) => from.own.includes(item))
  );
}

function withoutJoin(item: FromItem, conditions: Node[], from: From): Node[] {
  const mentioning = conditions.filter((condition) => itemsIn(condition, from).includes(item));
  const joining = item.leftJoinedOn
    ? []
    : mentioning.filter((one) => isEquality(one) || itemsIn(one, from).length === 1);
  const filter = item.leftJoinedOn ?? allOf(...joining);
  const rest = conditions.filter((condition) => !joining.includes(condition));
  if (mentioning.length === joining.length)
    return joining.length > 0 ? [...rest, subqueryOver(item, filter)] : rest;
  return replaceColumns(rest, ({ qualifier, column = '' }) =>
    qualifier === item.name ? subqueryOver(item, filter, columnNode(column)) : undefined,
  );
}

/** Turns the conditions on joined tables into subqueries, since a mapping's fragments see one table. */
export function withoutJoins(condition: Formula, from: From): Formula {
  const { table, own, others } = from;
  const qualified = replaceColumns(conjunctsOf(condition), ({ qualifier, column = '' }) => {
    const [item] = table.columns.some(({ name }) => name === column) ? own : others;
    return !qualifier && item?.name ? columnNode(item.name, column) : undefined;
  });
  const conditions = qualified.filter((one) => !joinsOwnItems(one, from));
  return allOf(...others.reduce((rest, item) => withoutJoin(item, rest, from), conditions));
}

/** Writes the outbox's columns as a mapping does: bare, and inside a subquery after the table's own name. */
export function withoutAliases<Tree>(tree: Tree, { table, own }: From): Tree {
  return replaceColumns(tree, ({ qualifier, column = '' }, isInSubquery) => {
    if (!own.some(({ name }) => name === qualifier)) return undefined;
    return isInSubquery ? columnNode(table.name, column) : columnNode(column);
  });
}
