import { StringDecoder } from 'node:string_decoder';
import { type SQL, sql } from 'drizzle-orm';
import type { Transaction } from './connection';

const pieceBytes = 48 * 1024;
const piecesPerFetch = 16;

/**
 * Reads the text that `text` gives, which the server works out once. It is cut by bytes, since to cut by characters
 * the server would count from the start for each piece. Null gives no piece.
 */
export async function* readPieces(transaction: Transaction, text: SQL): AsyncGenerator<string> {
  const size = sql.raw(String(pieceBytes));
  const query = sql`
    select encode(substring(_oc_bytes from _oc_from for ${size}), 'base64') as piece
    from (select convert_to(${text}, 'UTF8') as _oc_bytes offset 0) _oc_whole,
      generate_series(1, octet_length(_oc_bytes), ${size}) _oc_from`;
  const decoder = new StringDecoder();
  for await (const page of transaction.pages<{ piece: string }>(query, piecesPerFetch))
    for (const { piece } of page) yield decoder.write(Buffer.from(piece, 'base64'));
}
