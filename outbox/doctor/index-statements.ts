import { sql } from 'drizzle-orm';
import type { Table } from '@/outbox/catalog';
import type { Transaction } from '@/outbox/connection';
import { namesIn, operandsOf } from '@/outbox/discovery/conditions';
import { familyOf } from '@/outbox/side-effects';
import { plainColumnName, textArray } from '@/outbox/sql';

/** An index as a query would like it, in the config's own words, so that the planner sees that they match. */
export interface WantedIndex {
  table: Table;
  expressions: string[];
  predicates: string[];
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

/** The tables that hold the rows. A partitioned table cannot be indexed concurrently, but adopts its partitions' indexes. */
async function membersOf(transaction: Transaction, table: Table): Promise<string[]> {
  const members = await transaction.rows<{ name: string }>(sql`
    select format('%I.%I', nspname, relname) as name from pg_class c join pg_namespace n on n.oid = relnamespace
    where c.oid in ${familyOf(table)} and relkind = 'r' order by 1`);
  return members.map(({ name }) => name);
}

/** The statements that build it without blocking writers. None where no index could narrow or order the rows. */
export async function indexStatements(
  transaction: Transaction,
  { table, expressions, predicates }: WantedIndex,
): Promise<string[]> {
  const operands = predicates
    .flatMap((text) => operandsOf(text, 'and'))
    .filter((text) => !/^true$/i.test(text));
  const conditions = await immutableOf(transaction, operands);
  const keys = await immutableOf(transaction, expressions);
  if (keys.length === 0 || (conditions.length === 0 && operands.length > 0)) return [];
  const columns = keys.map((text) => (plainColumnName(text) === undefined ? `(${text})` : text)).join(', ');
  const enclosed = conditions.map((text) =>
    conditions.length > 1 && operandsOf(text, 'or').length > 1 ? `(${text})` : text,
  );
  const definition = `(${columns})${enclosed.length > 0 ? ` WHERE ${enclosed.join(' AND ')}` : ''};`;
  return [
    ...(await membersOf(transaction, table)).map(
      (name) => `CREATE INDEX CONCURRENTLY ON ${name} ${definition}`,
    ),
    ...(table.kind === 'partitioned' ? [`CREATE INDEX ON ${table.name} ${definition}`] : []),
  ];
}
