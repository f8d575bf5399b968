import { type Context, findSource } from '@/core/context';
import {
  largestBatchAt,
  newProgress,
  nextBatchAt,
  pollMs,
  type Progress,
} from '@/core/operations/runner/progress';
import { takeStep } from '@/core/operations/runner/take-step';
import { doneCount, operationLoader, type StoredOperation } from '@/core/operations/stored-operation';
import { rest } from '@/core/repeat';
import type { Source } from '@/core/sources/source';
import { sharedPace } from './shared-pace';
import { isConsoleError } from '@/contract/errors';

export interface QueuedPart extends Pick<StoredOperation, 'id' | 'sourceId'> {
  /** How many rows it may change in this turn. */
  mostRows: number;
}

/** Gives parts their turns: a few at once on each server, so that a server which hangs holds up only its own. */
export interface PartQueue {
  /** Replaces the parts that wait for a turn. Throws what a turn has thrown. */
  offer(parts: QueuedPart[]): void;
  isIdle(): boolean;
  /** Whether its last turn ended in a wait that is not over. */
  isResting(id: string): boolean;
  /** When the turns that are now being taken, and those that follow them at once, are over. */
  finished(): Promise<void>;
}

const mostAtOnceOnServer = 2;

export function partQueue(context: Context, signal: AbortSignal): PartQueue {
  const pace = sharedPace();
  const progresses = new Map<string, Progress>();
  const servers = new Map<StoredOperation['sourceId'], Source['server'] | undefined>();
  const workers = new Map<Promise<void>, Source['server'] | undefined>();
  const inTurn = new Set<string>();
  let waiting: QueuedPart[] = [];
  let failure: { error: unknown } | undefined;
  /** Members are alike, so a part starts with the size of batch that the last one had reached. */
  let { size } = newProgress();

  const isResting = (id: string): boolean => (progresses.get(id)?.notBefore ?? 0) > Date.now();

  function serverOf({ sourceId }: QueuedPart): Source['server'] | undefined {
    if (!servers.has(sourceId)) servers.set(sourceId, findSource(context, sourceId)?.server);
    return servers.get(sourceId);
  }

  async function runBatch(part: StoredOperation, progress: Progress, rowsLeft: number): Promise<void> {
    const { lastBatch } = progress;
    const restMs = Math.max(pace.msUntilDue(part.rowsPerSecond), nextBatchAt(progress, null) - Date.now());
    if (restMs > 1) return rest(Math.min(restMs, pollMs), signal);
    const most = Math.min(rowsLeft, largestBatchAt(part.rowsPerSecond), progress.size);
    progress.allowance = rowsLeft;
    // The canary is judged as a whole, and not in each member.
    if (rowsLeft !== Infinity) progress.nextCheckAt = Date.now() + pollMs * 10;
    pace.count(most);
    await takeStep(context, part, progress);
    pace.count((progress.lastBatch === lastBatch ? 0 : progress.lastBatch.rows) - most);
    if (progress.lastBatch.rows >= size) size = progress.size;
  }

  /** Until the part needs no runner, has to wait, or has changed its `mostRows`. */
  async function takeTurn({ id, mostRows }: QueuedPart): Promise<void> {
    const progress = progresses.get(id) ?? { ...newProgress(), size };
    progresses.set(id, progress);
    const load = operationLoader(context, id);
    let first: StoredOperation | undefined;
    while (!signal.aborted && !failure && !isResting(id)) {
      const part = await load().catch(ignoreDeleted);
      if (!part?.needsRunner) return void progresses.delete(id);
      const rowsLeft = Math.max(mostRows - (part.applied - (first ?? part).applied), 0);
      const hasRowsToChange = part.status === 'running' && doneCount(part) < part.selected;
      // One step is always taken, since it may have a batch to settle.
      if (first && hasRowsToChange && rowsLeft === 0) return;
      first ??= part;
      progress.allowance = rowsLeft;
      await (hasRowsToChange && part.startedAt
        ? runBatch(part, progress, rowsLeft)
        : takeStep(context, part, progress));
    }
  }

  function takeNext(server: Source['server'] | undefined): QueuedPart | undefined {
    const index = waiting.findIndex(
      (part) => serverOf(part) === server && !inTurn.has(part.id) && !isResting(part.id),
    );
    return index === -1 || signal.aborted || failure ? undefined : waiting.splice(index, 1)[0];
  }

  async function work(server: Source['server'] | undefined): Promise<void> {
    for (let part; (part = takeNext(server));) {
      inTurn.add(part.id);
      await takeTurn(part).catch((error: unknown) => (failure = { error }));
      inTurn.delete(part.id);
    }
  }

  return {
    offer(parts) {
      if (failure) throw failure.error;
      // Those that have had to wait go last, or two of them could take every turn.
      const restedUntil = ({ id }: QueuedPart): number => progresses.get(id)?.notBefore ?? 0;
      waiting = parts.toSorted((a, b) => restedUntil(a) - restedUntil(b));
      for (const server of new Set(waiting.map(serverOf)))
        for (
          let count = [...workers.values()].filter((other) => other === server).length;
          count < mostAtOnceOnServer;
          count += 1
        ) {
          const worker: Promise<void> = work(server).finally(() => workers.delete(worker));
          workers.set(worker, server);
        }
    },
    isIdle: () => inTurn.size === 0,
    isResting,
    finished: async () => void (await Promise.all(workers.keys())),
  };
}

/** A part with no rows is deleted when its parent starts. */
function ignoreDeleted(error: unknown): undefined {
  if (isConsoleError(error) && error.code === 'not-found') return undefined;
  throw error;
}
