// Finds the archived values that a table, as it is now, would not keep as they are. It writes nothing.
import { type SQL, sql } from 'drizzle-orm';
import type { Image } from '@/contract/change-summary';
import type { Table } from '@/outbox/postgres/catalog';
import type { Transaction } from '@/outbox/postgres/connection';
import { commaList, quoteName } from '@/outbox/postgres/sql';
import { isSourceError } from '@/outbox/source-error';
import type { Misfit } from '@/outbox/undoing';
import { ownName, unnestRows } from './statements';
import { cellsOf } from './steps';

interface Definition {
  name: string;
  /** With its length or precision. */
  type: string;
  /** Without them. */
  baseType: string;
  /** The expression of a generated column. */
  generatedAs: string | null;
}

function readDefinitions(transaction: Transaction, { oid }: Table): Promise<Definition[]> {
  return transaction.rows<Definition>(sql`
    select attname::text as name, format_type(atttypid, atttypmod) as type, format_type(atttypid, -1) as "baseType",
      case when attgenerated <> '' then pg_get_expr(adbin, adrelid) end as "generatedAs"
    from pg_attribute left join pg_attrdef on adrelid = attrelid and adnum = attnum
    where attrelid = ${String(oid)}::text::oid and attnum > 0 and not attisdropped`);
}

/** An instant's text depends on the source's `timezone`, which may have changed since, so it is written anew. */
function expectedText(text: SQL, { baseType }: Definition): SQL {
  if (!/^(timestamp with time zone|tstz)/.test(baseType)) return text;
  return sql`case when ${text} ~ ':[0-9.]+[+-][0-9]{2}' then ${text}::${sql.raw(baseType)}::text else ${text} end`;
}

/** For each of `checked`, whether any row would come back with another text. Fails if a type rejects a value. */
async function findChanges(
  transaction: Transaction,
  { oid }: Table,
  all: Definition[],
  checked: Definition[],
  images: Image[],
): Promise<boolean[]> {
  // A generated column can read any other.
  const sent = all.filter(
    (column) =>
      checked.includes(column) ||
      checked.some(({ generatedAs }) => generatedAs?.includes(column.name.replaceAll('"', '""'))),
  );
  const cells = await cellsOf(
    transaction,
    images.map((image) =>
      sent.map(({ name }) => (Object.hasOwn(image, name) ? (image[name] ?? null) : null)),
    ),
  );
  const values = sent.map(
    ({ name, baseType, type }, index) =>
      sql`${ownName('t', index)}::${sql.raw(`${baseType}::${type} as ${quoteName(name)}`)}`,
  );
  const changes = checked.map((column) => {
    const stored = sql.raw(
      column.generatedAs ? `(${column.generatedAs})::${column.type}` : quoteName(column.name),
    );
    const expected = expectedText(ownName('t', sent.indexOf(column)), column);
    return sql`bool_or(${stored}::text collate "C" is distinct from ${expected})::text`;
  });
  const [answers = []] = await transaction.texts(sql`select ${commaList(changes)}
    from (select *, ${commaList(values)}, ${String(oid)}::text::oid as tableoid from ${unnestRows(sent.length, cells)}) _oc_values`);
  return answers.map((answer) => answer === 'true');
}

/** Checks the columns `names` of these images. `convert` has the types that may change a column's values. */
export async function findMisfits(
  transaction: Transaction,
  table: Table,
  names: string[],
  images: Image[],
  convert: Record<string, string>,
): Promise<Misfit[]> {
  const all = await readDefinitions(transaction, table);
  async function check(columns: Definition[]): Promise<Misfit[]> {
    if (columns.length === 0) return [];
    try {
      const changes = await transaction.savepoint(() =>
        findChanges(transaction, table, all, columns, images),
      );
      return columns
        .filter((_, index) => changes[index])
        .map(({ name, type, generatedAs }) => ({
          target: name,
          type,
          problem: generatedAs ? 'generated' : 'changed',
        }));
    } catch (error) {
      if (!isSourceError(error, 'invalidValue', 'rowRefused')) throw error;
      if (columns.length === 1)
        return columns.map(({ name, type, generatedAs }) => ({
          target: name,
          type,
          problem: generatedAs ? 'generated' : 'refused',
        }));
      // The error does not say which column it was.
      const misfits = [];
      for (const column of columns) misfits.push(...(await check([column])));
      return misfits;
    }
  }
  const mayDiffer = ({ name, type, generatedAs }: Definition): boolean =>
    names.includes(name) && (generatedAs !== null || (type !== 'text' && type !== convert[name]));
  const missing = names.filter((name) => !all.some((column) => column.name === name));
  return [
    ...missing.map((target) => ({ target, type: null, problem: 'missing' as const })),
    ...(await check(all.filter(mayDiffer))),
  ];
}
