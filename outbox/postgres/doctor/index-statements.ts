import { sql } from 'drizzle-orm';
import { plainColumnName } from '@/contract/config/mapped-fields';
import type { Table } from '@/outbox/postgres/catalog';
import type { Transaction } from '@/outbox/postgres/connection';
import { constantIn, operandsOf, signatureOf } from '@/outbox/postgres/discovery/conditions';
import { type Expression, lastName, type Node, nodesIn, parseExpression } from '@/outbox/postgres/parser';
import { familyOf } from '@/outbox/postgres/side-effects';
import { textArray } from '@/outbox/postgres/sql';

/** An index that would serve a query. It uses the config's own SQL, so that the planner can match it to the query. */
export interface WantedIndex {
  table: Table;
  expressions: string[];
  predicates: string[];
  /** Whether its predicates alone make it useful, even if its first expression cannot be indexed. */
  narrows?: boolean;
}

/** A subquery, a value such as `current_timestamp`, or a cast of anything but a literal. */
function mayVary(node: Node): boolean {
  if ('TypeCast' in node) return !(node.TypeCast.arg && 'A_Const' in node.TypeCast.arg);
  return 'SubLink' in node || 'SQLValueFunction' in node;
}

/** Whether an index may hold this expression. In doubt it may not: an index without it is larger, but valid. */
async function isImmutable(transaction: Transaction, { node }: Expression): Promise<boolean> {
  const nodes = nodesIn(node);
  if (!node || nodes.some(mayVary)) return false;
  // AT TIME ZONE calls timezone(), which is immutable for timestamps though not for every type.
  const called = nodes
    .flatMap((one) => ('FuncCall' in one ? (lastName(one.FuncCall.funcname) ?? []) : []))
    .filter((name) => name !== 'timezone');
  const changing = await transaction.rows(sql`
    select from pg_proc where proname::text = any(${textArray(called)}) and provolatile <> 'i' limit 1`);
  return changing.length === 0;
}

async function immutableOf(transaction: Transaction, expressions: Expression[]): Promise<Expression[]> {
  const kept: Expression[] = [];
  for (const expression of expressions) {
    const isRepeated = kept.some(({ text }) => text === expression.text);
    if (!isRepeated && (await isImmutable(transaction, expression))) kept.push(expression);
  }
  return kept;
}

/** The same for two indexes with the same first key and predicate. */
async function indexSignature(first: string, predicate: string): Promise<string> {
  return (await Promise.all([first, predicate].map(parseExpression))).map(signatureOf).join(' where ');
}

interface Member {
  name: string;
  indexes: { first: string; predicate: string }[];
}

/** The tables that hold the rows: the table itself, or its partitions or children. */
function membersOf(transaction: Transaction, table: Table): Promise<Member[]> {
  return transaction.rows<Member>(sql`
    select format('%I.%I', nspname, relname) as name,
      (select coalesce(json_agg(json_build_object('first', pg_get_indexdef(indexrelid, 1, true),
                                                  'predicate', coalesce(pg_get_expr(indpred, indrelid), ''))), '[]')
         from pg_index where indrelid = c.oid and indisvalid) as indexes
    from pg_class c join pg_namespace n on n.oid = relnamespace
    where c.oid in ${familyOf(table)} and relkind = 'r' order by 1`);
}

/**
 * The statements that build an index without blocking writers, or undefined if no index could serve. The list is
 * empty if the index exists already: on a small table the planner may choose not to use it.
 */
export async function indexStatements(
  transaction: Transaction,
  { table, expressions, predicates, narrows }: WantedIndex,
): Promise<string[] | undefined> {
  const operands = (await Promise.all(predicates.map(parseExpression)))
    .flatMap((predicate) => operandsOf(predicate, 'and'))
    .filter(({ node }) => constantIn(node) !== 'true');
  const wantedKeys = await Promise.all(expressions.map(parseExpression));
  const conditions = await immutableOf(transaction, operands);
  const keys = await immutableOf(transaction, wantedKeys);
  const [first] = keys;
  const members = await membersOf(transaction, table);
  const serves = narrows
    ? conditions.length > 0
    : first === wantedKeys[0] && (conditions.length > 0 || operands.length === 0);
  if (first === undefined || !serves || members.length === 0) return undefined;

  const columns = keys
    .map(({ text }) => (plainColumnName(text) === undefined ? `(${text})` : text))
    .join(', ');
  const predicate = conditions
    .map(({ text, or }) => (conditions.length > 1 && or ? `(${text})` : text))
    .join(' AND ');
  const definition = `(${columns})${predicate && ` WHERE ${predicate}`};`;
  const wanted = await indexSignature(first.text, predicate);
  const statements: string[] = [];
  for (const { name, indexes } of members) {
    const existing = await Promise.all(indexes.map((index) => indexSignature(index.first, index.predicate)));
    if (!existing.includes(wanted)) statements.push(`CREATE INDEX CONCURRENTLY ON ${name} ${definition}`);
  }
  // A partitioned table cannot be indexed concurrently, but it adopts the indexes of its partitions.
  const adopts = table.kind === 'partitioned' && statements.length > 0;
  return adopts ? [...statements, `CREATE INDEX ON ${table.name} ${definition}`] : statements;
}
