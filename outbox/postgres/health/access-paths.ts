import { type SQL, sql } from 'drizzle-orm';
import type { Transaction } from '@/outbox/postgres/connection';
import type { Mapping, Scope } from '@/outbox/postgres/mapping';
import { commaList } from '@/outbox/postgres/sql';
import { sqlStateOf } from '@/outbox/postgres/postgres-error';
import { isSourceError } from '@/outbox/source-error';
import { rowSetsOf, rowsOf, type SetName } from './row-sets';

export interface AccessPath {
  scope: Scope;
  /** Its rows can be read without reading the rest of the table. */
  indexed: boolean;
  /** An index gives its rows oldest first, so the oldest is found without reading the others. */
  ordered: boolean;
  /** The set gives only a rate, and its table is too large to scan for that alone. */
  large: boolean;
}

export interface AccessPaths {
  sets: Partial<Record<SetName, AccessPath>>;
  /** The main table is too large to scan in one go. */
  isLarge: boolean;
  /** What is wrong with a part of the mapping that no figure depends on. */
  mappingProblem: string | null;
}

interface PlanNode {
  'Node Type': string;
  'Parent Relationship'?: string;
  'Relation Name'?: string;
  'Index Name'?: string;
  'Index Cond'?: string;
  'Recheck Cond'?: string;
  'Total Cost': number;
  Filter?: string;
  Plans?: PlanNode[];
}

/** About 100 MB, in the planner's units. */
const largeScanCost = 20_000;

/**
 * The planner's statistics are most wrong during an incident, so the planner is told to use an index wherever one fits.
 * One process does the work, so that the time taken is the whole cost.
 */
export async function preferIndexes(transaction: Transaction): Promise<void> {
  await transaction.rows(sql`select set_config('enable_seqscan', 'off', true), set_config('enable_sort', 'off', true),
    set_config('max_parallel_workers_per_gather', '0', true)`);
}

/** Leaves out the predicate's own subqueries, which read other tables. */
function nodesOf(node: PlanNode): PlanNode[] {
  const children = (node.Plans ?? []).filter((child) => !child['Parent Relationship']?.endsWith('Plan'));
  return [node, ...children.flatMap(nodesOf)];
}

async function explain(transaction: Transaction, query: SQL): Promise<PlanNode[]> {
  const [row] = await transaction.rows<{ 'QUERY PLAN': { Plan: PlanNode }[] }>(
    sql`explain (format json) ${query}`,
  );
  return row?.['QUERY PLAN'].flatMap(({ Plan }) => nodesOf(Plan)) ?? [];
}

const isRecent = (name: SetName): boolean => name === 'arrived' || name === 'delivered';
const conditionOf = (node: PlanNode): string | undefined => node['Index Cond'] ?? node['Recheck Cond'];
const scansOf = (nodes: PlanNode[]): PlanNode[] => nodes.filter((node) => node['Relation Name']);

/** Whether each scan skips the unwanted rows, rather than reading them to filter them out. */
async function isNarrow(transaction: Transaction, nodes: PlanNode[]): Promise<boolean> {
  for (const scan of scansOf(nodes).filter((node) => node.Filter && !conditionOf(node))) {
    if (!scan['Index Name']) return false;
    const partial = await transaction.rows(sql`
      select from pg_index i join pg_class c on c.oid = i.indexrelid
       where c.relname = ${scan['Index Name']}::name and i.indpred is not null`);
    if (partial.length === 0) return false;
  }
  return true;
}

async function pathTo(
  transaction: Transaction,
  name: SetName,
  scope: Scope,
  large: boolean,
): Promise<AccessPath> {
  const plan = await explain(transaction, sql`select from ${rowsOf(scope)}`);
  if (isRecent(name)) {
    // An index on the status alone would walk every sent row.
    const indexed = scansOf(plan).every((scan) => conditionOf(scan)?.includes('now()'));
    return { scope, indexed, ordered: false, large };
  }
  const indexed = await isNarrow(transaction, plan);
  if (!indexed || !scope.columns.createdAt) return { scope, indexed, ordered: false, large };
  const inOrder = await explain(transaction, sql`select from ${rowsOf(scope)} order by _oc_created limit 1`);
  const sorts = inOrder.some((node) => node['Node Type'] === 'Sort');
  return { scope, indexed, ordered: !sorts && (await isNarrow(transaction, inOrder)), large };
}

async function findMappingProblem(transaction: Transaction, mapping: Mapping): Promise<string | null> {
  const selects = [mapping.main, ...Object.values(mapping.states)].map(({ table, columns, predicate }) => {
    const expressions = Object.values(columns).map((column) => ('stored' in column ? column.stored : column));
    return sql`exists (select ${commaList(expressions)} from ${table.sql} where ${predicate})`;
  });
  try {
    await transaction.savepoint(() => transaction.rows(sql`select ${commaList(selects)} where false`));
    return null;
  } catch (error) {
    if (!isSourceError(error) || !/^(42|22)/.test(sqlStateOf(error))) throw error;
    // A role may be kept from the payload on purpose.
    return error.failure === 'denied' ? null : error.message;
  }
}

/** Asks the planner how each set can be read; no row is read. It calls `preferIndexes`, which must not have been called before it. */
export async function findAccessPaths(transaction: Transaction, mapping: Mapping): Promise<AccessPaths> {
  const scopes = Object.entries(rowSetsOf(mapping)).filter((entry): entry is [SetName, Scope] => !!entry[1]);
  const costsMuch = async (rows: SQL): Promise<boolean> =>
    ((await explain(transaction, sql`select from ${rows}`))[0]?.['Total Cost'] ?? 0) > largeScanCost;
  const large = new Set<SetName>();
  for (const [name, scope] of scopes.filter(([name]) => isRecent(name))) {
    if (await costsMuch(rowsOf(scope))) large.add(name);
  }
  // A small index could stand in for the table, as no column is selected.
  await transaction.rows(sql`select set_config('enable_indexonlyscan', 'off', true)`);
  const isLarge = await costsMuch(mapping.main.table.sql);
  await transaction.rows(sql`select set_config('enable_indexonlyscan', null, true)`);
  await preferIndexes(transaction);
  const sets: AccessPaths['sets'] = {};
  for (const [name, scope] of scopes) {
    sets[name] = await pathTo(transaction, name, scope, large.has(name));
  }
  return { sets, isLarge, mappingProblem: await findMappingProblem(transaction, mapping) };
}
