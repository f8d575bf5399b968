import { type StoreFailure, storeFailureMessages, type StoreProblem } from '@/contract/api/store';
import { minute, second } from '@/contract/duration';
import { storeFailureOf } from './store-failure';

export interface Statement {
  text: string;
  values: unknown[];
}

/** What this process has seen of the store. `db/store.ts` reports each statement to it. */
export interface StoreMonitor {
  problem(): StoreProblem | null;
  noteSuccess(statement: Statement, rowCount: number): void;
  noteError(error: unknown, statement?: Statement): void;
  /** A probe that was sent at this time got no answer. That counts only if no other statement has had one since. */
  noteSilence(sentAt: number): void;
  noteStalled(isStalled: boolean): void;
}

interface FailedWrite {
  cause: StoreFailure;
  at: number;
  size: number;
  /** A like write has succeeded since. */
  isMadeGood: boolean;
}

/** A store that is nearly full fails only now and then, which must not end the problem each time in between. */
const quietMs = 5 * second;
/** A failed write that nobody tries again counts for this long, if other writes succeed. */
const forgetAfterMs = 5 * minute;
const anyTable = '';

const tableWrittenBy = ({ text }: Statement): string | undefined =>
  /\b(?:insert into|update|delete from) "(\w+)"/.exec(text)?.[1];

const sizeOf = ({ values }: Statement): number =>
  values.reduce<number>(
    (sum, value) => sum + (typeof value === 'string' || value instanceof Uint8Array ? value.length : 8),
    0,
  );

export function createStoreMonitor(now: () => number = Date.now): StoreMonitor {
  /** By table: a full store still takes the writes that fit into pages which it has already. */
  const failedWrites = new Map<string, FailedWrite>();
  let answeredAt = 0;
  let isSilent = false;
  let isStalled = false;
  let since: number | undefined;

  function currentCause(): StoreFailure | undefined {
    for (const [table, { at, isMadeGood }] of failedWrites)
      if (isMadeGood && now() - at >= quietMs) failedWrites.delete(table);
    const [failed] = failedWrites.values();
    const cause = isSilent ? 'unreachable' : isStalled ? 'stalled' : failed?.cause;
    since = cause && (since ?? now());
    return cause;
  }

  function noteAnswer(): void {
    answeredAt = now();
    isSilent = false;
  }

  return {
    problem() {
      const cause = currentCause();
      if (!cause) return null;
      return { cause, message: storeFailureMessages[cause], since: new Date(since ?? now()).toISOString() };
    },
    noteSuccess(statement, rowCount) {
      noteAnswer();
      const table = failedWrites.size > 0 && tableWrittenBy(statement);
      if (!table) return;
      for (const [failedTable, failed] of failedWrites) {
        // A write of no rows needs no space.
        if (failed.cause === 'full' && rowCount === 0) continue;
        const isAlike = failedTable === table && sizeOf(statement) >= failed.size / 2;
        failed.isMadeGood ||= failedTable === anyTable || isAlike || now() - failed.at >= forgetAfterMs;
      }
    },
    noteError(error, statement) {
      const cause = storeFailureOf(error);
      if (cause !== 'readOnly' && cause !== 'full') return;
      noteAnswer();
      const table = (cause === 'full' && statement && tableWrittenBy(statement)) || anyTable;
      failedWrites.set(table, {
        cause,
        at: now(),
        size: statement ? sizeOf(statement) : 0,
        isMadeGood: false,
      });
      currentCause();
    },
    noteSilence(sentAt) {
      isSilent = answeredAt <= sentAt;
      currentCause();
    },
    noteStalled(stalled) {
      isStalled = stalled;
      currentCause();
    },
  };
}
