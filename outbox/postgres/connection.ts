import { type SQL, sql } from 'drizzle-orm';
import type postgres from 'postgres';
import { isConsoleError } from '@/contract/errors';
import { parameterTypeOf } from '@/contract/parameter-type';
import { readPostgresUrl } from '@/contract/postgres-url/read-url';
import { openClient } from '@/driver/open-client';
import { PostgresError, toSourceError } from './postgres-error';
import { commaList, render } from './sql';

export interface Transaction {
  /** Cast what is selected to text, int, float8 or boolean: those are the types that arrive exactly. */
  rows<Row extends object>(query: SQL): Promise<Row[]>;
  /** Rows of texts as arrays, which cost far less than objects where there are many. */
  texts<Row extends (string | null)[]>(query: SQL): Promise<Row[]>;
  /** Reads through a cursor, so that memory stays flat. Each fetch has the statement timeout to itself. */
  pages<Row extends object>(query: SQL, size: number): AsyncIterable<Row[]>;
  /** For reads that may fail without ending the transaction. */
  savepoint<T>(work: () => Promise<T>): Promise<T>;
}

export interface Timeouts {
  statementMs?: number;
  lockMs?: number;
  idleMs?: number;
}

export interface Connection {
  read<T>(work: (transaction: Transaction) => Promise<T>, timeouts?: Timeouts): Promise<T>;
  /** Commits when `work` returns. Only the batch protocol and the dropping of partitions may call it. */
  write<T>(work: (transaction: Transaction) => Promise<T>, timeouts?: Timeouts): Promise<T>;
  /**
   * A connection of its own with no transaction, for a write that cannot run in one. Behind a pooler, which may give
   * each statement to another session, it returns false and does nothing.
   */
  session(
    work: (session: Pick<Transaction, 'rows'>) => Promise<void>,
    timeouts: Required<Timeouts>,
  ): Promise<boolean>;
  close(): Promise<void>;
}

export interface ConnectionSettings {
  url: string;
  timezone?: string;
  rowSecurity?: 'refuse' | 'accept';
  writable?: boolean;
}

/** How much longer than the server's own timeout we wait, before we treat the server as hung. */
const graceMs = 3000;

function openPool(url: string): postgres.Sql {
  return openClient(url, {
    max: 4,
    // PgBouncer in transaction mode needs both of these.
    prepare: false,
    max_pipeline: 1,
    connect_timeout: 5,
    queue_timeout: 15,
    // The backstop for BEGIN and COMMIT; every other statement has a shorter timeout of its own.
    query_timeout: 70,
    cancel_timeout: 1,
    idle_timeout: 60,
    backoff: () => 0.25,
    connection: { application_name: 'outbox-console' },
  });
}

async function inOwnSession(
  url: string,
  work: (session: Pick<Transaction, 'rows'>) => Promise<void>,
  { statementMs, lockMs, idleMs }: Required<Timeouts>,
): Promise<boolean> {
  const pool = openPool(url);
  try {
    // A reserved connection fails when it is lost, where the pool would open another without the session's locks.
    const reserved = await pool.reserve().catch((error: unknown) => Promise.reject(toSourceError(error)));
    const backend = await reserved<{ pid: number }[]>`select pg_backend_pid() as pid`.catch(
      (error: unknown) => Promise.reject(toSourceError(error)),
    );
    // A pooler makes up the process id that it gives a client.
    if (backend[0]?.pid !== backend.state.pid) return false;
    const { rows } = wrap(reserved as unknown as postgres.TransactionSql, statementMs);
    const settings = {
      statement_timeout: statementMs,
      lock_timeout: lockMs,
      idle_session_timeout: Math.ceil(idleMs),
    };
    const calls = Object.entries(settings).map(
      ([name, value]) => sql`set_config(${name}, ${String(value)}, false)`,
    );
    await rows(sql`select ${commaList(calls)}`);
    await work({ rows });
    return true;
  } finally {
    await pool.end({ timeout: 0 });
  }
}

function wrap(outermost: postgres.TransactionSql, statementMs: number): Transaction {
  let session = outermost;
  let cursors = 0;
  async function send<Row extends object>(query: SQL, shape: 'objects' | 'arrays'): Promise<Row[]> {
    const { text, parameters } = render(query);
    const typed = parameters.map((value) => session.typed(value, parameterTypeOf(value)));
    // The extended protocol allows one statement only, whatever a fragment holds.
    const options = { prepare: false, simple: false };
    try {
      const pending = session
        .unsafe(text, typed as postgres.ParameterOrJSON<never>[], options)
        .signal(AbortSignal.timeout(Math.ceil(statementMs) + graceMs));
      const result: object[] = await (shape === 'arrays' ? pending.values() : pending);
      return result as Row[];
    } catch (error) {
      throw toSourceError(error);
    }
  }
  const rows: Transaction['rows'] = (query) => send(query, 'objects');
  return {
    rows,
    texts: (query) => send(query, 'arrays'),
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
      const [result] = await outer
        .savepoint(async (inner) => {
          session = inner;
          return [await work()] as const;
        })
        .finally(() => (session = outer));
      return result;
    },
  };
}

/** Every setting is local to its transaction, so that nothing leaks through a pooler into other sessions. */
export function connect({ url, timezone = 'UTC', rowSecurity, writable }: ConnectionSettings): Connection {
  let pool: postgres.Sql | undefined;
  let searchPath: string | undefined;

  async function transact<T>(
    mode: 'read only' | 'read write',
    work: (transaction: Transaction) => Promise<T>,
    { statementMs = 10_000, lockMs = 1000, idleMs = 15_000 }: Timeouts = {},
  ): Promise<T> {
    const settings = {
      statement_timeout: Math.ceil(statementMs),
      lock_timeout: Math.ceil(lockMs),
      idle_in_transaction_session_timeout: Math.ceil(idleMs),
      row_security: rowSecurity === 'accept' ? 'on' : 'off',
      TimeZone: timezone,
      // These four make a value's text exact, and the same on every server.
      DateStyle: 'ISO',
      IntervalStyle: 'postgres',
      extra_float_digits: 3,
      bytea_output: 'hex',
      cursor_tuple_fraction: 1,
      jit: 'off',
    };
    let thrownByWork: unknown;
    try {
      // Opened here because it reads certificate files, and a missing one is this source's failure alone.
      pool ??= openPool(url);
      searchPath ??= readPostgresUrl(url).keys.search_path ?? '';
      const calls = Object.entries({ ...settings, ...(searchPath && { search_path: searchPath }) }).map(
        ([name, value]) => sql`set_config(${name}, ${String(value)}, true)`,
      );
      const [result] = await pool.begin(`isolation level read committed ${mode}`, async (session) => {
        const transaction = wrap(session, statementMs);
        await transaction.rows(sql`select ${commaList(calls)}`);
        try {
          return [await work(transaction)] as const;
        } catch (error) {
          throw (thrownByWork = error);
        }
      });
      return result;
    } catch (error) {
      throw thrownByWork ?? (isConsoleError(error) ? error : toSourceError(error));
    }
  }

  function requireWritable(): void {
    if (!writable)
      throw new PostgresError('This source is read-only: it does not say `writable: true`.', '25006');
  }

  return {
    read: (work, timeouts) => transact('read only', work, timeouts),
    async write(work, timeouts) {
      requireWritable();
      return transact('read write', work, timeouts);
    },
    async session(work, timeouts) {
      requireWritable();
      return inOwnSession(url, work, timeouts);
    },
    close: async () => pool?.end({ timeout: 2 }),
  };
}
