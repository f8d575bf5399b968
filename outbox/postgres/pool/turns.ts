// Who gets one of a server's connections next.
import { busyMessage, ConsoleError } from '@/contract/errors';
import { type Caller, type Errand, floodRest, type Purpose, purposes } from '@/outbox/purpose';

export interface Turn {
  isHeld: boolean;
  end(): void;
}

export interface Turns {
  /** `login` names the database and the user that it is for. */
  take(caller: Caller, login: string, signal: AbortSignal): Promise<Turn>;
  /** Fails those who wait for this login, or for any. */
  failWaiting(error: Error, login?: string): void;
}

interface Waiter extends Caller {
  login: string;
  begin(turn: Turn): void;
  fail(error: unknown): void;
}

/** One connection is kept for each of these, as far as the limit leaves one more for all other work. */
const reservedFor: Purpose[] = ['reading', 'run', 'request'];

/** How long a request waits for its first connection: at the head of the queue, and behind as many as there are connections. */
const patienceMs = { head: 4000, excess: 1000 };

/** A run is between two batches for about this long, and refusals come at least this often while requests flood in. */
const latelyMs = 2000;

function busy(): ConsoleError {
  return Object.assign(new ConsoleError('too-many-requests', busyMessage), { retryAfterSeconds: 1 });
}

export function takingTurns(limit: () => number): Turns {
  const waiting = new Set<Waiter>();
  const holding = new Map<Turn, Errand>();
  let lastRunAt = -Infinity;
  let lastFloodAt = -Infinity;
  let requestsRest: NodeJS.Timeout | undefined;

  const held = (matches: (errand: Errand) => boolean): number => [...holding.values()].filter(matches).length;
  const heldFor = (purpose: Purpose): number => held((errand) => errand.purpose === purpose);

  // Connections of their own would not keep a run's pace while searches took all the server's processors.
  const isFlooded = (): boolean => performance.now() - Math.min(lastRunAt, lastFloodAt) < latelyMs;

  function restRequests(workedMs: number): void {
    requestsRest ??= setTimeout(
      () => {
        requestsRest = undefined;
        serve();
      },
      Math.min(floodRest * workedMs, latelyMs),
    );
  }

  function hasRoom(purpose: Purpose): boolean {
    if (purpose === 'request' && (requestsRest || (isFlooded() && heldFor('request') > 0))) return false;
    const kept = reservedFor.slice(0, limit() - 1).filter((one) => heldFor(one) === 0);
    return kept.includes(purpose) || holding.size + kept.length < limit();
  }

  function next(): Waiter | undefined {
    if (holding.size >= limit() || waiting.size === 0) return undefined;
    const all = [...waiting];
    // Work that holds one connection and needs another may take a reserved one, or all might wait for each other.
    const nested = all.find(({ outer }) => outer?.isHeld);
    if (nested) return nested;
    const purpose = purposes
      .filter((one) => all.some(({ errand }) => errand.purpose === one) && hasRoom(one))
      .sort((a, b) => heldFor(a) - heldFor(b))[0];
    // An errand with many transactions at once leaves room for others, and one that has begun is finished first.
    const rank = ({ errand }: Waiter): number =>
      2 * held((other) => other === errand) + (purpose === 'request' && !errand.hasBegun ? 1 : 0);
    return all
      .filter(({ errand }) => errand.purpose === purpose)
      .reduce<Waiter | undefined>((best, one) => (best && rank(best) <= rank(one) ? best : one), undefined);
  }

  function serve(): void {
    for (let waiter = next(); waiter; waiter = next()) {
      const { errand } = waiter;
      const beganAt = performance.now();
      const turn: Turn = {
        isHeld: true,
        end() {
          turn.isHeld = false;
          holding.delete(turn);
          if (errand.purpose === 'run') lastRunAt = performance.now();
          if (errand.purpose === 'request' && isFlooded()) restRequests(performance.now() - beganAt);
          serve();
        },
      };
      errand.hasBegun = true;
      holding.set(turn, errand);
      waiter.begin(turn);
    }
  }

  function refuseLater(waiter: Waiter): NodeJS.Timeout {
    const requests = new Set([...waiting].map(({ errand }) => errand).filter(isNewRequest));
    // So many that most will be refused, which the run need not wait for.
    if (requests.size > 4 * limit()) lastFloodAt = performance.now();
    return setTimeout(
      () => {
        if (waiter.errand.hasBegun) return;
        lastFloodAt = performance.now();
        waiter.fail(busy());
      },
      requests.size > limit() ? patienceMs.excess : patienceMs.head,
    );
  }

  return {
    take: (caller, login, signal) =>
      new Promise((resolve, reject) => {
        signal.throwIfAborted();
        let refusal: NodeJS.Timeout | undefined;
        const onAbort = (): void => waiter.fail(signal.reason);
        function leave(): void {
          waiting.delete(waiter);
          clearTimeout(refusal);
          signal.removeEventListener('abort', onAbort);
        }
        const waiter: Waiter = {
          ...caller,
          login,
          begin: (turn) => (leave(), resolve(turn)),
          fail: (error) => (leave(), reject(error)),
        };
        signal.addEventListener('abort', onAbort);
        waiting.add(waiter);
        serve();
        if (waiting.has(waiter) && isNewRequest(caller.errand)) refusal = refuseLater(waiter);
      }),
    failWaiting(error, login) {
      for (const waiter of waiting) if (login === undefined || waiter.login === login) waiter.fail(error);
    },
  };
}

function isNewRequest({ purpose, hasBegun }: Errand): boolean {
  return purpose === 'request' && !hasBegun;
}
