// Reading a window takes up to a tenth of its batch's time, so the next one is read while this one is being recorded.
import { AsyncResource } from 'node:async_hooks';
import { second } from '@/contract/duration';
import type { Step } from '@/core/operations/batches/step';
import { mostBatchBytes, type Progress, type WindowAhead } from '@/core/operations/runner/progress';
import type { RowSelection } from '@/outbox/changes';
import type { KeyRange, KeyWindow } from '@/outbox/sweeps';

export interface Window {
  window: KeyWindow;
  /** How many keys the next window can have, if its rows weigh about the same. Only archived rows have such a limit. */
  room?: number;
  /** Begins to read the next window. Call it when the source has done its work on this one. */
  readAhead(): void;
}

/** After a longer rest, the weight of the rows may be out of date. */
const freshMs = second;
/** For `keepUnconsumed`, which asks each inbox about all of a window's rows at once. */
const mostAskedKeys = 10_000;

/** The size that is allowed now was not known when it was read. A much smaller window would keep a run from speeding up. */
function fits({ after, keys, startedAt }: WindowAhead, range: KeyRange, most: number): boolean {
  return after === range.after && keys <= most && keys >= 0.75 * most && Date.now() - startedAt < freshMs;
}

/** The first `most` keys of the range, or fewer. */
export async function readWindow(
  { operation, source }: Step,
  selection: RowSelection,
  range: KeyRange,
  most: number,
  progress: Progress,
): Promise<Window> {
  const read = (after: KeyRange['after'], keys: number): Promise<KeyWindow> =>
    source.outbox.sweeps.nextWindow(
      selection,
      { ...range, after },
      selection.protection?.unconsumed ? Math.min(keys, mostAskedKeys) : keys,
      operation.archive ? mostBatchBytes : undefined,
    );
  const ahead = progress.windowAhead;
  progress.windowAhead = undefined;
  const window =
    (ahead && fits(ahead, range, most) && (await ahead.window)) || (await read(range.after, most));
  const { size, through, weight } = window;
  const room = weight && Math.ceil((0.95 * size * mostBatchBytes) / weight.bytes);
  // Bound, or the pool would serve it ahead of others, as it does work that a transaction waits for.
  const readAhead = AsyncResource.bind(() => {
    if (through === range.through) return;
    const keys = Math.min(most, room ?? Infinity);
    // After a failure it is read again in its turn.
    const next = read(through, keys).catch(() => undefined);
    progress.windowAhead = { after: through, keys, startedAt: Date.now(), window: next };
  });
  return { window, room, readAhead };
}
