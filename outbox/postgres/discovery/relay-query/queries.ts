import { type Node, type NodeOf, nodesIn, replaceNodes } from '@/outbox/postgres/parser';

export type TableName = NodeOf<'RangeVar'>;

/** What SELECT, UPDATE and DELETE have in common. */
export interface Query {
  /** The table that an UPDATE or a DELETE changes comes first. */
  from: Node[];
  where?: Node;
  order: Node[];
  assignments: NodeOf<'ResTarget'>[];
  deletes: boolean;
  /** The two sides of a UNION. */
  alternatives?: Node[];
}

export function queryOf(node: Node | undefined): Query | undefined {
  const nothing = { order: [], assignments: [], deletes: false };
  if (!node) return undefined;
  if ('InsertStmt' in node) return queryOf(node.InsertStmt.selectStmt);
  if ('SelectStmt' in node) {
    const { op, larg, rarg, fromClause = [], whereClause, sortClause = [] } = node.SelectStmt;
    const sides =
      op === 'SETOP_UNION' && larg && rarg ? [{ SelectStmt: larg }, { SelectStmt: rarg }] : undefined;
    return { ...nothing, from: fromClause, where: whereClause, order: sortClause, alternatives: sides };
  }
  if ('UpdateStmt' in node) {
    const { relation = {}, fromClause = [], whereClause, targetList = [] } = node.UpdateStmt;
    const assignments = targetList.flatMap((target) => ('ResTarget' in target ? [target.ResTarget] : []));
    return { ...nothing, from: [{ RangeVar: relation }, ...fromClause], where: whereClause, assignments };
  }
  if (!('DeleteStmt' in node)) return undefined;
  const { relation = {}, usingClause = [], whereClause } = node.DeleteStmt;
  return { ...nothing, from: [{ RangeVar: relation }, ...usingClause], where: whereClause, deletes: true };
}

/** Every table that a part of a statement names. */
export function tablesIn(tree: unknown): TableName[] {
  return nodesIn(tree).filter((node): node is Node & TableName => 'relname' in node);
}

/** The statement with each WITH query written in where it is used, followed by each of those queries by itself. */
export function withQueriesInlined(statement: Node): Node[] {
  const named = new Map<string | undefined, Node>();
  const inline = (tree: Node): Node =>
    replaceNodes(tree, (node) => {
      if ('ctes' in node) return {} as Node;
      if (!('RangeVar' in node) || node.RangeVar.schemaname) return undefined;
      const { relname, alias = { aliasname: relname } } = node.RangeVar;
      const subquery = named.get(relname);
      return subquery && { RangeSubselect: { subquery, alias } };
    });
  for (const node of nodesIn(statement)) {
    if ('CommonTableExpr' in node && node.CommonTableExpr.ctequery)
      named.set(node.CommonTableExpr.ctename, inline(node.CommonTableExpr.ctequery));
  }
  return [inline(statement), ...named.values()];
}

/** A table or a subquery in FROM. */
export interface FromItem {
  node: Node;
  /** The name that columns are qualified with. */
  name?: string;
  /** The condition of its LEFT JOIN. */
  leftJoinedOn?: Node;
}

/** The items of a FROM list, and the conditions of its inner joins. */
export function flattenJoins(from: Node[]): { items: FromItem[]; conditions: Node[] } {
  const flat = { items: [] as FromItem[], conditions: [] as Node[] };
  function add(node: Node | undefined, leftJoinedOn?: Node): void {
    if (!node) return;
    if (!('JoinExpr' in node)) {
      const table = 'RangeVar' in node ? node.RangeVar : undefined;
      const alias = 'RangeSubselect' in node ? node.RangeSubselect.alias : table?.alias;
      flat.items.push({ node, name: alias?.aliasname ?? table?.relname, leftJoinedOn });
      return;
    }
    const { jointype, larg, rarg, quals } = node.JoinExpr;
    add(larg);
    add(rarg, jointype === 'JOIN_LEFT' ? quals : undefined);
    if (jointype !== 'JOIN_LEFT' && quals) flat.conditions.push(quals);
  }
  for (const node of from) add(node);
  return flat;
}
