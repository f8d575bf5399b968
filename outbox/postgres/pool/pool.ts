import type postgres from 'postgres';
import { defaultMaxConnections } from '@/contract/config/budgets';
import { readPostgresUrl } from '@/contract/postgres-url/read-url';
import { openClient } from '@/driver/open-client';
import { asCaller, currentCaller } from '@/outbox/purpose';
import { jsonBytesType } from './json-bytes';
import { takingTurns } from './turns';

/** One connection, while a piece of work has it. */
export interface Loan {
  client: postgres.Sql;
  /** Closes it at once, so that whatever waits for it fails. */
  destroy(): void;
  /** Has it closed afterwards, in place of lending it again. */
  discard(): void;
  /** Call it with each statement that is sent. */
  noteStatement(text: string): void;
  /** Fails the work that waits for this database, or for any of the server's, which would only wait as long in turn. */
  failWaiting(error: Error, scope: 'database' | 'server'): void;
}

/** The way into one database as one user. */
export interface Login {
  borrow<T>(work: (loan: Loan) => Promise<T>, signal: AbortSignal): Promise<T>;
  /** The last one to leave closes the connections. */
  leave(): Promise<void>;
}

/** All the connections to one server, whatever their database and user. */
export interface Pool {
  /** It throws for a URL that cannot be read. */
  join(url: string): Login;
}

/** The search path is set for each transaction, so URLs that differ in nothing else share their connections. */
export function loginOf(url: string): string {
  const { base, keys, settings } = readPostgresUrl(url);
  return JSON.stringify([base, { ...keys, search_path: undefined, schema: undefined }, settings]);
}

function openOne(url: string): postgres.Sql {
  return openClient(url, {
    max: 1,
    // PgBouncer in transaction mode needs both of these.
    prepare: false,
    max_pipeline: 1,
    connect_timeout: 5,
    // The backstop for the COMMIT of a write; every other statement has a shorter timeout of its own.
    query_timeout: 70,
    cancel_timeout: 1,
    idle_timeout: 60,
    backoff: () => 0.25,
    connection: { application_name: 'outbox-console' },
    types: { jsonBytes: jsonBytesType },
  });
}

/**
 * The driver keeps the texts of a connection's last thousand statements. Those of many members are long and all differ,
 * so a connection is replaced once they come to this many characters.
 */
const mostStatementText = 2_000_000;

export function openPool(limit: () => number = () => defaultMaxConnections): Pool {
  const turns = takingTurns(limit);
  /** With their logins, the longest unused first. */
  const idle = new Map<postgres.Sql, string>();
  const users = new Map<string, number>();
  const closing = new Set<Promise<unknown>>();
  const statements = new WeakMap<postgres.Sql, { texts: Set<string>; length: number }>();
  let lent = 0;

  /** It also waits for those that others are closing. */
  async function close(clients: postgres.Sql[]): Promise<void> {
    for (const client of clients) {
      idle.delete(client);
      const ended: Promise<unknown> = client.end({ timeout: 1 }).finally(() => closing.delete(ended));
      closing.add(ended);
    }
    await Promise.all(closing);
  }

  const idleFor = (login: string): postgres.Sql[] =>
    [...idle.keys()].filter((one) => idle.get(one) === login);

  async function clientFor(login: string, url: string): Promise<postgres.Sql> {
    const ready = idleFor(login).at(-1);
    if (ready) idle.delete(ready);
    const surplus = [...idle.keys()].slice(0, Math.max(lent + idle.size - limit(), 0));
    // The server closes its end as the session ends, so after this wait the limit holds there too.
    if (!ready || surplus.length > 0) await close(surplus);
    // It reads the certificate files now, and a missing one is this source's failure alone.
    return ready ?? openOne(url);
  }

  async function lend<T>(login: string, url: string, work: (loan: Loan) => Promise<T>): Promise<T> {
    const client = await clientFor(login, url);
    let ending: Promise<void> | undefined;
    let isDiscarded = false;
    const sent = statements.get(client) ?? { texts: new Set<string>(), length: 0 };
    statements.set(client, sent);
    try {
      return await work({
        client,
        destroy: () => void (ending ??= client.end({ timeout: 0 })),
        discard: () => void (isDiscarded = true),
        noteStatement(text) {
          if (text.length < 1000 || sent.texts.has(text)) return;
          sent.texts.add(text);
          isDiscarded ||= (sent.length += text.length) > mostStatementText;
        },
        failWaiting: (error, scope) => turns.failWaiting(error, scope === 'server' ? undefined : login),
      });
    } finally {
      if (ending || isDiscarded || !users.has(login)) await (ending ?? close([client]));
      else idle.set(client, login);
    }
  }

  return {
    join(url) {
      const login = loginOf(url);
      users.set(login, (users.get(login) ?? 0) + 1);
      return {
        async borrow(work, signal) {
          const caller = currentCaller();
          const askedAt = performance.now();
          const turn = await turns.take(caller, login, signal);
          caller.errand.waitedMs += performance.now() - askedAt;
          lent += 1;
          try {
            return await asCaller({ ...caller, outer: turn }, () => lend(login, url, work));
          } finally {
            lent -= 1;
            turn.end();
          }
        },
        async leave() {
          const others = (users.get(login) ?? 1) - 1;
          if (others > 0) return void users.set(login, others);
          users.delete(login);
          await close(idleFor(login));
        },
      };
    },
  };
}
