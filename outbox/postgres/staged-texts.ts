// A long text is staged in a setting of its transaction, so that it can cross the wire in pieces.
// That needs no privilege, creates nothing in the database, and ends with the transaction.
import { type SQL, sql } from 'drizzle-orm';
import { gathered, longestWhole, LongText, type Pieces } from '@/contract/long-text';
import type { Transaction } from './connection';
import { readPieces } from './read-pieces';
import { commaList } from './sql';

const stagedPieceLength = 512 * 1024;

/** Names are numbered from 1 in each transaction, since a session remembers every name that it has seen. */
const nextName = sql.raw(`'outbox_console.text_' || set_config('outbox_console.texts',
    (coalesce(nullif(current_setting('outbox_console.texts', true), ''), '0')::int + 1)::text, true)`);

/** Stages a text, and selects the setting's name. */
function stage(text: SQL): SQL {
  return sql`select _oc_name from (select ${nextName} as _oc_name offset 0) _oc_next
  where set_config(_oc_name, ${text}, true) is not null`;
}

/** For a select list: `=` and the text, or the name under which a long one is staged. `rowId` is any text of the row. */
export function stageIfLong(text: SQL, rowId: SQL): SQL {
  // The subquery refers to the row's id. Otherwise a value such as `gen_random_uuid()` would be worked out once for all rows.
  return sql`(select case when octet_length(_oc_text) > ${sql.raw(String(longestWhole))} then (${stage(sql`_oc_text`)}) else '=' || _oc_text end
  from (select ${text} as _oc_text where octet_length(${rowId}) >= 0 offset 0) _oc_value)`;
}

/** The text for which `stageIfLong` stood. A long one can be read until the transaction ends. */
export function readStaged(transaction: Transaction, selected: string): string | LongText {
  if (selected.startsWith('=')) return selected.slice(1);
  return new LongText(() => readPieces(transaction, sql`current_setting(${selected}::text)`));
}

/** Sends a text in pieces, and returns SQL for the whole of it. */
export async function stagePieces(transaction: Transaction, pieces: Pieces): Promise<SQL> {
  const parts: SQL[] = [];
  for await (const piece of gathered(pieces, stagedPieceLength)) {
    const [{ _oc_name: name }] = (await transaction.rows(stage(sql`${piece}::text`))) as [
      { _oc_name: string },
    ];
    parts.push(sql`current_setting(${name}::text)`);
  }
  return sql`array_to_string(array[${commaList(parts)}]::text[], '')`;
}
