import { sql } from 'drizzle-orm';
import { plainColumnName } from '@/contract/config/mapped-fields';
import type { Table } from '@/outbox/postgres/catalog';
import type { Transaction } from '@/outbox/postgres/connection';
import { namesIn, operandsOf, signatureOf } from '@/outbox/postgres/discovery/conditions';
import { familyOf } from '@/outbox/postgres/side-effects';
import { textArray } from '@/outbox/postgres/sql';

/** An index as a query would like it, in the config's own words, so that the planner sees that they match. */
export interface WantedIndex {
  table: Table;
  expressions: string[];
  predicates: string[];
  /** Whether it is of use for its predicates alone, should its first expression not be indexable. */
  narrows?: boolean;
}

const neverIndexed = ['select', 'current_timestamp', 'localtimestamp', 'current_date', 'current_user'];

/** Whether an index may hold this expression. In doubt it may not: an index without it is larger, but valid. */
async function isImmutable(transaction: Transaction, text: string): Promise<boolean> {
  const code = text.replace(/'(?:[^']|'')*'(::\w+)?|"(?:[^"]|"")*"/g, ' ');
  if (code.includes('::') || namesIn(code).some((name) => neverIndexed.includes(name))) return false;
  const called = [...code.matchAll(/(\w+)\s*\(/g)].map(([, name = '']) => name.toLowerCase());
  const changing = await transaction.rows(sql`
    select from pg_proc where proname::text = any(${textArray(called)}) and provolatile <> 'i' limit 1`);
  return changing.length === 0 && !called.includes('cast');
}

async function immutableOf(transaction: Transaction, texts: string[]): Promise<string[]> {
  const kept: string[] = [];
  for (const text of new Set(texts)) if (await isImmutable(transaction, text)) kept.push(text);
  return kept;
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
 * The statements that build an index without blocking writers, or undefined where none could serve. There are none
 * where it exists: on a small table the planner may pass over it.
 */
export async function indexStatements(
  transaction: Transaction,
  { table, expressions, predicates, narrows }: WantedIndex,
): Promise<string[] | undefined> {
  const operands = predicates
    .flatMap((text) => operandsOf(text, 'and'))
    .filter((text) => !/^true$/i.test(text));
  const conditions = await immutableOf(transaction, operands);
  const keys = await immutableOf(transaction, expressions);
  const [first] = keys;
  const members = await membersOf(transaction, table);
  const serves = narrows
    ? conditions.length > 0
    : first === expressions[0] && (conditions.length > 0 || operands.length === 0);
  if (first === undefined || !serves || members.length === 0) return undefined;

  const columns = keys.map((text) => (plainColumnName(text) === undefined ? `(${text})` : text)).join(', ');
  const predicate = conditions
    .map((text) => (conditions.length > 1 && operandsOf(text, 'or').length > 1 ? `(${text})` : text))
    .join(' AND ');
  const definition = `(${columns})${predicate && ` WHERE ${predicate}`};`;
  const isIt = (index: Member['indexes'][number]): boolean =>
    signatureOf(index.first) === signatureOf(first) &&
    signatureOf(index.predicate) === signatureOf(predicate);
  const statements = members
    .filter(({ indexes }) => !indexes.some(isIt))
    .map(({ name }) => `CREATE INDEX CONCURRENTLY ON ${name} ${definition}`);
  // A partitioned table cannot be indexed concurrently, but it adopts the indexes of its partitions.
  const adopts = table.kind === 'partitioned' && statements.length > 0;
  return adopts ? [...statements, `CREATE INDEX ON ${table.name} ${definition}`] : statements;
}
