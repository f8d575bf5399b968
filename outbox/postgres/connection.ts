import { setMaxListeners } from 'node:events';
import { type SQL, sql } from 'drizzle-orm';
import type postgres from 'postgres';
import { isConsoleError } from '@/contract/errors';
import { readPostgresUrl } from '@/contract/postgres-url/read-url';
import { currentCaller } from '@/outbox/purpose';
import { type Loan, type Login, openPool, type Pool } from './pool/pool';
import { graceMs, type Transaction, transactionOn, type Watchdog } from './pool/transaction';
import { PostgresError, toSourceError } from './postgres-error';
import { commaList } from './sql';

export type { Transaction };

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

/** The least time that a server has to take a new connection and begin. */
const leastSilenceMs = 5000;
/** How long transactions that are under way may go on after `close`. */
const closingMs = 2000;

function setting(settings: Record<string, string | number>, scope: 'transaction' | 'session'): SQL {
  const isLocal = sql.raw(String(scope === 'transaction'));
  const calls = Object.entries(settings).map(
    ([name, value]) => sql`set_config(${name}, ${String(value)}, ${isLocal})`,
  );
  return sql`select ${commaList(calls)}`;
}

async function inOwnSession(
  loan: Loan,
  watchdog: Watchdog,
  work: (session: Pick<Transaction, 'rows'>) => Promise<void>,
  { statementMs, lockMs, idleMs }: Required<Timeouts>,
): Promise<boolean> {
  // Nobody else may inherit its settings or its locks.
  loan.discard();
  watchdog.start();
  // A reserved connection fails when it is lost, where the driver would open another without the session's locks.
  const reserved = await loan.client
    .reserve()
    .catch((error: unknown) => Promise.reject(toSourceError(error)));
  try {
    const backend = await reserved<{ pid: number }[]>`select pg_backend_pid() as pid`.catch(
      (error: unknown) => Promise.reject(toSourceError(error)),
    );
    watchdog.stop();
    // A pooler makes up the process id that it gives a client.
    if (backend[0]?.pid !== backend.state.pid) return false;
    const { rows } = transactionOn(
      reserved as unknown as postgres.TransactionSql,
      statementMs,
      watchdog,
      loan,
    );
    const settings = {
      statement_timeout: statementMs,
      lock_timeout: lockMs,
      idle_session_timeout: Math.ceil(idleMs),
    };
    await rows(setting(settings, 'session'));
    await work({ rows });
    return true;
  } finally {
    reserved.release();
  }
}

/** Gives up the connection if the server stays silent, or if the signal fires. */
async function watching<T>(
  loan: Loan,
  statementMs: number,
  signal: AbortSignal,
  work: (watchdog: Watchdog) => Promise<T>,
): Promise<T> {
  const silenceMs = Math.max(statementMs, leastSilenceMs) + graceMs;
  let timer: NodeJS.Timeout | undefined;
  let silence: PostgresError | undefined;
  let isOver = false;
  function giveUp(): void {
    silence = new PostgresError(`The database has not answered for ${Math.round(silenceMs / 1000)} seconds.`);
    loan.failWaiting(silence, 'database');
    loan.destroy();
  }
  const stop = (): void => clearTimeout(timer);
  function start(): void {
    stop();
    // Work can outlast a connection that was lost, and by then another may have the loan's place.
    if (!isOver) timer = setTimeout(giveUp, silenceMs);
  }
  signal.throwIfAborted();
  signal.addEventListener('abort', loan.destroy);
  try {
    return await work({ start, stop });
  } catch (error) {
    throw silence ?? error;
  } finally {
    isOver = true;
    stop();
    signal.removeEventListener('abort', loan.destroy);
  }
}

/**
 * Borrows from its server's pool for each transaction. Every setting is local to its transaction, so that nothing
 * leaks into another source's work, or through a pooler into other sessions.
 */
export function connect(
  { url, timezone = 'UTC', rowSecurity, writable }: ConnectionSettings,
  pool: Pool = openPool(),
): Connection {
  let login: Login | undefined;
  let searchPath: string | undefined;
  let closed: Promise<void> | undefined;
  const underWay = new Map<AbortController, Promise<unknown>>();

  async function borrow<T>(
    statementMs: number,
    work: (loan: Loan, watchdog: Watchdog) => Promise<T>,
  ): Promise<T> {
    const ended = (): PostgresError =>
      new PostgresError('The console has closed its connection to this source.');
    const { signal } = currentCaller().errand;
    if (closed || signal?.aborted) throw ended();
    try {
      login ??= pool.join(url);
    } catch (error) {
      throw isConsoleError(error) ? error : toSourceError(error);
    }
    const ending = new AbortController();
    const end = (): void => ending.abort();
    if (signal) setMaxListeners(0, signal);
    signal?.addEventListener('abort', end);
    let hasLoan = false;
    const working = login.borrow((loan) => {
      hasLoan = true;
      return watching(loan, statementMs, ending.signal, (watchdog) => work(loan, watchdog));
    }, ending.signal);
    underWay.set(ending, working);
    try {
      return await working;
    } catch (error) {
      if (error === ending.signal.reason) throw ended();
      throw hasLoan || isConsoleError(error) ? error : toSourceError(error);
    } finally {
      underWay.delete(ending);
      signal?.removeEventListener('abort', end);
    }
  }

  function transact<T>(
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
    return borrow(statementMs, async (loan, watchdog) => {
      searchPath ??= readPostgresUrl(url).keys.search_path ?? '';
      const setUp = setting({ ...settings, ...(searchPath && { search_path: searchPath }) }, 'transaction');
      let thrownByWork: unknown;
      try {
        watchdog.start();
        const [result] = await loan.client.begin(
          `isolation level read committed ${mode}`,
          async (session) => {
            watchdog.stop();
            const transaction = transactionOn(session, statementMs, watchdog, loan);
            try {
              await transaction.rows(setUp);
              return [await work(transaction)] as const;
            } catch (error) {
              throw (thrownByWork = error);
            } finally {
              // The commit of a write may have to wait for a standby.
              if (mode === 'read only' || thrownByWork) watchdog.start();
            }
          },
        );
        return result;
      } catch (error) {
        if (thrownByWork) throw thrownByWork;
        const failure = isConsoleError(error) ? error : toSourceError(error);
        if ((error as NodeJS.ErrnoException).code === 'CONNECT_TIMEOUT') loan.failWaiting(failure, 'server');
        throw failure;
      }
    });
  }

  function requireWritable(): void {
    if (!writable)
      throw new PostgresError('This source is read-only: it does not say `writable: true`.', '25006');
  }

  async function close(): Promise<void> {
    const timer = setTimeout(() => underWay.forEach((_, ending) => ending.abort()), closingMs);
    await Promise.allSettled(underWay.values());
    clearTimeout(timer);
    await login?.leave();
  }

  return {
    read: (work, timeouts) => transact('read only', work, timeouts),
    async write(work, timeouts) {
      requireWritable();
      return transact('read write', work, timeouts);
    },
    async session(work, timeouts) {
      requireWritable();
      return borrow(timeouts.statementMs, (loan, watchdog) => inOwnSession(loan, watchdog, work, timeouts));
    },
    close: () => (closed ??= close()),
  };
}
