import { type SQL, sql } from 'drizzle-orm';
import { type Cursor, firstCursor, wrongCursor } from '@/outbox/cursor';
import type { MentionSearch, MentioningRow, StoredSummary, StoredValue } from '@/outbox/messages';
import type { Transaction } from '@/outbox/postgres/connection';
import { keyColumns, keyOf, keyValues } from '@/outbox/postgres/keys';
import { allOf, anyOf, commaList } from '@/outbox/postgres/sql';
import { columnBehind } from './conditions';
import { idAhead } from './scan';
import type { ListedScope } from './scopes';
import { summaryOf } from './summaries';
import { valueOf } from './values';

const { raw } = String;
const pageSize = 20;
/** Nothing that a customer quotes is kept in these. */
const passedOver = /^(time|date|interval|boolean|smallint|real|double)/;

interface Searched {
  name: string;
  isField: boolean;
  expression: SQL;
}

function searchedIn({ table, columns }: ListedScope, search: MentionSearch): Searched[] {
  const fields = search.fields.flatMap((name) => {
    const expression = columns[name];
    return expression ? [{ name, isField: true, expression }] : [];
  });
  const others = table.columns
    .filter(({ name, type }) => search.readsColumn(name) && !passedOver.test(type))
    .filter((column) => !fields.some(({ expression }) => columnBehind(table, expression) === column));
  return [...fields, ...others.map(({ name, sql: expression }) => ({ name, isField: false, expression }))];
}

/** A value that is too long to be read whole counts whatever it holds, so that reporting it tells nothing of its text. */
function mayMention(expression: SQL, { spellings, longest }: MentionSearch): SQL {
  const text = sql`(case when pg_typeof(${expression}) = 'bytea'::regtype
    then encode(${expression}::text::bytea, 'escape') else ${expression}::text end)`;
  const asWord = spellings.map((spelling) => {
    const literal = spelling.replace(/[^\p{L}\p{N}]/gu, raw`\$&`);
    // An escape such as \n ends in a letter or a digit, and still parts two words.
    const pattern = raw`(^|[^a-z0-9]|\\[a-z]|\\u[0-9a-f]{4}|\\[0-7]{3})${literal}($|[^a-z0-9])`;
    return sql`(strpos(lower(${text} collate "C"), lower(${spelling}::text collate "C")) > 0 and ${text} collate "C" ~* ${pattern}::text)`;
  });
  const isLong = sql`(pg_column_size(${expression}) > 1000 and octet_length(${expression}::text) > ${longest}::int)`;
  return anyOf(...asWord, isLong);
}

/** One window of the key's index, from the highest key down. Where it ends does not depend on what is looked for. */
export async function readMentions(
  transaction: Transaction,
  scopes: ListedScope[],
  cursor: Cursor & { window: number },
  search: MentionSearch,
  take: (rows: MentioningRow[]) => boolean,
): Promise<Cursor | null> {
  const scope = scopes[cursor.scope];
  if (!scope) throw wrongCursor();
  const { table } = scope;
  const { byKey, window, looked } = cursor;
  const upTo = await idAhead(transaction, scope, { order: 'key', descending: true, byKey }, window);
  const searched = searchedIn(scope, search);
  const values = searched.map(({ expression }) => valueOf({ expression, most: search.longest }));
  const condition = allOf(
    scope.predicate,
    byKey === undefined ? undefined : sql`(${keyColumns(table)}) < (${keyValues(table, byKey)})`,
    upTo === undefined ? undefined : sql`(${keyColumns(table)}) >= (${keyValues(table, upTo)})`,
    anyOf(...searched.map(({ expression }) => mayMention(expression, search))),
  );
  const pages = transaction.pages<{ _oc_summary: StoredSummary; _oc_values: (StoredValue | null)[] }>(
    sql`select ${summaryOf(scope)} as _oc_summary, to_json(array[${commaList(values)}]::json[]) as _oc_values
      from ${table.sql} where ${condition} order by ${commaList(keyOf(table).map((column) => sql`${column.sql} desc`))}`,
    pageSize,
  );
  for await (const page of pages) {
    const rows = page.map((row) => ({
      summary: row._oc_summary,
      values: searched.map(({ name, isField }, index) => ({
        name,
        isField,
        value: row._oc_values[index] ?? null,
      })),
    }));
    if (!take(rows)) return cursor;
  }
  if (upTo !== undefined) return { ...cursor, byKey: upTo, looked: looked + window };
  return cursor.scope + 1 < scopes.length ? firstCursor(true, cursor.scope + 1, looked) : null;
}
