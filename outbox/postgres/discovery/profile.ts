import { type SQL, sql } from 'drizzle-orm';
import { boundedRows } from '@/outbox/postgres/bounded-rows';
import { describeTable, type Table } from '@/outbox/postgres/catalog';
import type { Transaction } from '@/outbox/postgres/connection';
import { parseExpression } from '@/outbox/postgres/parser';
import { publishesInserts } from '@/outbox/postgres/side-effects';
import { commaList } from '@/outbox/postgres/sql';
import { constantIn, literalsFor, valueOf } from './conditions';
import type { Shape, ShapeColumn } from './shapes';

export interface ProfiledColumn extends ShapeColumn {
  default: string | null;
  /** The value of its default, if that is a constant. */
  defaultValue?: string;
  comment: string | null;
  /** The labels of its enum, or the values that a check constraint allows. Empty where nothing limits it. */
  allowed: string[];
  /** The SQL literals that partial indexes single out, NULL among them. */
  indexed: string[];
  /** The start of its text in each sampled row. */
  sample: (string | null)[];
}

/** All that the database can tell about a table. */
export interface Profile extends Shape {
  table: Table;
  columns: ProfiledColumn[];
  /** Whether logical replication hands its inserts to some reader. */
  published: boolean;
}

interface Definitions {
  columns: {
    name: string;
    default: string | null;
    comment: string | null;
    labels: string[];
    domainChecks: string[];
  }[];
  checks: string[];
  predicates: string[];
}

export const sampledRows = 2000;
/** The status column is read in many more rows than the others, so that rare values such as "dead" are found. */
const statusRows = 250_000;
/** Each further table of a group is read this many times less. */
const alikeShare = 5;
export const mostStatusValues = 40;

async function readDefinitions(transaction: Transaction, { oid }: Shape): Promise<Definitions | undefined> {
  const table = sql`${String(oid)}::oid`;
  const [definitions] = await transaction.rows<Definitions>(sql`
    select (select json_agg(json_build_object('name', attname, 'default', pg_get_expr(adbin, adrelid),
              'comment', col_description(attrelid, attnum),
              'labels', array(select enumlabel from pg_enum where enumtypid in (t.oid, t.typbasetype) order by enumsortorder),
              'domainChecks', array(select pg_get_expr(conbin, 0) from pg_constraint where contypid = t.oid and contype = 'c')))
            from pg_attribute join pg_type t on t.oid = atttypid left join pg_attrdef on adrelid = attrelid and adnum = attnum
           where attrelid = ${table} and attnum > 0 and not attisdropped) as columns,
      array(select pg_get_expr(conbin, conrelid) from pg_constraint where conrelid = ${table} and contype = 'c') as checks,
      array(select pg_get_expr(indpred, indrelid) from pg_index
             where indrelid = ${table} and indpred is not null order by indexrelid) as predicates`);
  return definitions;
}

async function readSample(
  transaction: Transaction,
  shape: Shape,
  table: Table,
  most = sampledRows,
): Promise<(string | null)[][]> {
  if (shape.hidesRows) return [];
  const texts = shape.columns.map(({ kind, quoted }) =>
    ['json', 'binary', 'other'].includes(kind) ? sql`null` : sql`left(${sql.raw(quoted)}::text, 64)`,
  );
  const rows = await boundedRows(transaction, table, most);
  const sample = await transaction.rows<{ texts: (string | null)[] }>(
    sql`select to_json(texts) as texts from ${rows.select(sql`array[${commaList(texts)}]::text[] as texts`)} _oc_sample`,
  );
  return sample.map((row) => row.texts);
}

export async function readProfile(transaction: Transaction, shape: Shape): Promise<Profile> {
  const table = await describeTable(transaction, shape.qualified);
  const definitions = await readDefinitions(transaction, shape);
  const sample = await readSample(transaction, shape, table);
  for (const { qualified } of shape.alike ?? [])
    sample.push(
      ...(await readSample(
        transaction,
        shape,
        await describeTable(transaction, qualified),
        sampledRows / alikeShare,
      )),
    );
  const checks = await Promise.all((definitions?.checks ?? []).map(parseExpression));
  const predicates = await Promise.all((definitions?.predicates ?? []).map(parseExpression));
  const columns: ProfiledColumn[] = [];
  for (const [index, column] of shape.columns.entries()) {
    const defined = definitions?.columns.find(({ name }) => name === column.name);
    const domainChecks = await Promise.all((defined?.domainChecks ?? []).map(parseExpression));
    const checked = [
      ...checks.flatMap((check) => literalsFor(column.name, check)),
      ...domainChecks.flatMap((check) => literalsFor('value', check)),
    ].filter((literal) => literal !== 'NULL');
    const constant = defined?.default ? constantIn((await parseExpression(defined.default)).node) : undefined;
    columns.push({
      ...column,
      default: defined?.default ?? null,
      defaultValue: constant && valueOf(constant),
      comment: defined?.comment ?? null,
      allowed: checked.length > 0 ? checked.map(valueOf) : (defined?.labels ?? []),
      indexed: predicates.flatMap((predicate) => literalsFor(column.name, predicate)),
      sample: sample.map((row) => row[index] ?? null),
    });
  }
  return { ...shape, table, columns, published: await publishesInserts(transaction, table) };
}

async function readValuesIn(
  transaction: Transaction,
  { schema, name, qualified }: Shape,
  column: ProfiledColumn,
  most: number,
): Promise<string[]> {
  const statistics = (values: SQL): SQL =>
    sql`select unnest(${values}::text::text[]) from pg_stats where schemaname = ${schema} and tablename = ${name} and attname = ${column.name}`;
  const rows = await transaction.rows<{ value: string }>(sql`
    select distinct value from (
      (select ${sql.raw(column.quoted)}::text as value from ${sql.raw(qualified)} limit ${most}::int)
      union all ${statistics(sql`most_common_vals`)} union all ${statistics(sql`histogram_bounds`)}
    ) _oc_values where value is not null limit ${mostStatusValues + 1}::int`);
  return rows.map(({ value }) => value);
}

/** The values that a status column holds, as far as a bounded read and the planner's statistics show. */
export async function readColumnValues(
  transaction: Transaction,
  profile: Profile,
  column: ProfiledColumn,
): Promise<string[]> {
  const { hidesRows, alike = [] } = profile;
  const values = column.sample.filter((value) => value !== null);
  const isWholeSample = column.sample.length < (alike.length > 0 ? sampledRows / alikeShare : sampledRows);
  if (!hidesRows && !isWholeSample) {
    values.push(...(await readValuesIn(transaction, profile, column, statusRows)));
    for (const shape of alike)
      values.push(...(await readValuesIn(transaction, shape, column, statusRows / alikeShare)));
  }
  return [...new Set(values)].sort();
}
