import { type SQL, sql } from 'drizzle-orm';
import { ConsoleError } from '@/contract/errors';
import type { State } from '@/contract/states';
import type { StoredValue } from '@/outbox/messages';
import type { Transaction } from '@/outbox/postgres/connection';
import { idOf } from '@/outbox/postgres/keys';
import { readPieces } from '@/outbox/postgres/read-pieces';
import { commaList } from '@/outbox/postgres/sql';
import type { ListedScope } from './scopes';

interface WantedValue {
  expression: SQL | undefined;
  /** Characters to read of it; bytes, if it is binary. */
  most: number;
}

export interface StoredValues {
  id: string;
  state: State | null;
  values: (StoredValue | null)[];
}

/** OFFSET 0 keeps the planner from turning a large value into text once for each use of it. */
export function valueOf({ expression, most }: WantedValue): SQL {
  if (!expression) return sql`null::json`;
  return sql`(
    select json_build_object('text', _oc_shown, 'binary', _oc_binary, 'cut', octet_length(_oc_shown) < _oc_bytes,
      'bytes', case when _oc_binary then _oc_bytes / 2 - 1 else _oc_bytes end)
    from (select left(_oc_text, case when _oc_binary then 2 + 2 * ${most}::int else ${most}::int end) as _oc_shown,
            octet_length(_oc_text) as _oc_bytes, _oc_binary
          from (select ${expression}::text as _oc_text, pg_typeof(${expression}) = 'bytea'::regtype as _oc_binary offset 0) _oc_stored
          where _oc_text is not null offset 0) _oc_cut)`;
}

/** The stored text of some values of a scope's rows, each cut in the database. */
export async function readValues(
  transaction: Transaction,
  { table, predicate, stateText }: ListedScope,
  wanted: WantedValue[],
  limit: number,
): Promise<StoredValues[]> {
  return transaction.rows<StoredValues>(sql`
    select ${idOf(table)} as id, ${stateText} as state, to_json(array[${commaList(wanted.map(valueOf))}]) as "values"
    from ${table.sql} where ${predicate} limit ${limit}::int`);
}

/** One value's text, in pieces. For a value that is known not to be empty. */
export async function* readWholeText(
  transaction: Transaction,
  { table, predicate }: ListedScope,
  expression: SQL,
): AsyncGenerator<string> {
  const text = sql`(select ${expression}::text from ${table.sql} where ${predicate} limit 1)`;
  let isFound = false;
  for await (const piece of readPieces(transaction, text)) {
    isFound = true;
    yield piece;
  }
  if (!isFound) throw new ConsoleError('conflict', 'A row was deleted while it was being read. Try again.');
}
