import { type SQL, sql } from 'drizzle-orm';
import type postgres from 'postgres';
import { parameterTypeOf } from '@/contract/parameter-type';
import { toSourceError } from '@/outbox/postgres/postgres-error';
import { render } from '@/outbox/postgres/sql';
import { jsonBytesOid, releaseJsonBytes } from './json-bytes';
import type { Loan } from './pool';

export interface Transaction {
  /** Cast what is selected to text, int, float8 or boolean: those are the types that arrive exactly. */
  rows<Row extends object>(query: SQL): Promise<Row[]>;
  /** Rows of texts as arrays, which cost far less than objects where there are many. */
  texts<Row extends (string | null)[]>(query: SQL): Promise<Row[]>;
  /** The same, but each row is converted as it arrives, so that its texts can be dropped at once. Bytes from `asJsonBytes` must be. */
  convertTexts<Row extends (string | Uint8Array | null)[], Result>(
    query: SQL,
    convert: (row: Row) => Result,
  ): Promise<Result[]>;
  /** Reads through a cursor, so that memory stays flat. Each fetch has the statement timeout to itself. */
  pages<Row extends object>(query: SQL, size: number): AsyncIterable<Row[]>;
  /** For reads that may fail without ending the transaction. */
  savepoint<T>(work: () => Promise<T>): Promise<T>;
}

/** Runs while the driver sends a statement of its own, such as BEGIN, which takes no timeout from us. */
export interface Watchdog {
  start(): void;
  stop(): void;
}

/** How much longer than the server's own timeout we wait, before we treat the server as hung. */
export const graceMs = 3000;

export function transactionOn(
  outermost: postgres.TransactionSql,
  statementMs: number,
  watchdog: Watchdog,
  loan: Loan,
): Transaction {
  let session = outermost;
  let cursors = 0;
  async function send<Row extends object>(
    query: SQL,
    shape: 'objects' | 'arrays',
    take?: (row: Row) => void,
  ): Promise<Row[]> {
    const { text, parameters } = render(query);
    loan.noteStatement(text);
    const typed = parameters.map((value) => session.typed(value, parameterTypeOf(value)));
    // The extended protocol allows one statement only, whatever a fragment holds.
    const options = { prepare: false, simple: false };
    try {
      const pending = session
        .unsafe(text, typed as postgres.ParameterOrJSON<never>[], options)
        .signal(AbortSignal.timeout(Math.ceil(statementMs) + graceMs));
      if (shape === 'arrays') void pending.values();
      if (!take) void pending.parsers({ [jsonBytesOid]: null });
      const result: object = await (take ? pending.forEach((row) => take(row as Row)) : pending);
      return result as Row[];
    } catch (error) {
      throw toSourceError(error);
    }
  }
  const rows: Transaction['rows'] = (query) => send(query, 'objects');
  return {
    rows,
    texts: (query) => send(query, 'arrays'),
    async convertTexts<Row extends (string | Uint8Array | null)[], Result>(
      query: SQL,
      convert: (row: Row) => Result,
    ) {
      const results: Result[] = [];
      await send<Row>(query, 'arrays', (row) => {
        releaseJsonBytes();
        results.push(convert(row));
      });
      return results;
    },
    async *pages<Row extends object>(query: SQL, size: number) {
      const cursor = sql.raw(`_oc_cursor_${(cursors += 1)}`);
      await rows(sql`declare ${cursor} no scroll cursor for ${query}`);
      for (let full = true; full;) {
        const page = await rows<Row>(sql`fetch ${sql.raw(String(size))} from ${cursor}`);
        if (page.length > 0) yield page;
        full = page.length === size;
      }
    },
    async savepoint(work) {
      const outer = session;
      // The driver fails the scope that a failed statement was sent through, even if the error was caught.
      watchdog.start();
      const [result] = await outer
        .savepoint(async (inner) => {
          session = inner;
          watchdog.stop();
          return [await work().finally(watchdog.start)] as const;
        })
        .finally(() => {
          session = outer;
          watchdog.stop();
        });
      return result;
    },
  };
}
