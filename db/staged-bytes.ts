import { type SQL, sql } from 'drizzle-orm';
import type { Store } from './store';

const pieceBytes = 256 * 1024;

/** Sends bytes in pieces, each to a setting of the transaction, and returns SQL for the whole of them. */
export async function stageBytes(transaction: Store, parts: Buffer[]): Promise<SQL> {
  const pieces: SQL[] = [];
  for (const part of parts) {
    for (let from = 0; from < part.length; from += pieceBytes) {
      const name = `outbox_console.piece_${pieces.length}`;
      const hex = part.toString('hex', from, from + pieceBytes);
      await transaction.execute(sql`select set_config(${name}::text, ${hex}::text, true) is null`);
      pieces.push(sql`current_setting(${name}::text)`);
    }
  }
  return sql`decode(array_to_string(array[${sql.join(pieces, sql`, `)}], ''), 'hex')`;
}
