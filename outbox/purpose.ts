import { AsyncLocalStorage } from 'node:async_hooks';

/** What a connection is wanted for, in the order in which they are served when all else is equal. */
export const purposes = ['reading', 'run', 'request', 'background'] as const;
export type Purpose = (typeof purposes)[number];

/** In a flood, requests rest this many times as long as they worked, so that they take a tenth of the time. */
export const floodRest = 9;

/** One piece of work, which may need many transactions on many servers. */
export interface Errand {
  purpose: Purpose;
  /** Ends its waits and its transactions. */
  signal?: AbortSignal;
  /** It has had a connection. A request that has begun is never refused halfway. */
  hasBegun: boolean;
  /** How long it has waited for connections. */
  waitedMs: number;
}

export interface Caller {
  errand: Errand;
  /** The connection from within whose transaction it asks. */
  outer?: { isHeld: boolean };
}

// A route states its purpose in Next's copy of this module, and the launcher's copy opens the connections.
const shared = globalThis as { outboxConsoleCallers?: AsyncLocalStorage<Caller> };
const callers = (shared.outboxConsoleCallers ??= new AsyncLocalStorage());

/** Whatever `work` asks of any source counts towards this purpose's share of its server's connections. */
export function withPurpose<T>(purpose: Purpose, work: () => T, signal?: AbortSignal): T {
  const { errand, outer } = currentCaller();
  const isSame = purpose === 'request' && errand.purpose === 'request';
  return isSame
    ? work()
    : callers.run({ errand: { purpose, signal, hasBegun: false, waitedMs: 0 }, outer }, work);
}

export function currentCaller(): Caller {
  return callers.getStore() ?? { errand: { purpose: 'background', hasBegun: false, waitedMs: 0 } };
}

export function asCaller<T>(caller: Caller, work: () => T): T {
  return callers.run(caller, work);
}
