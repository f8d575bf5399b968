import { setTimeout as sleep } from 'node:timers/promises';
import type { BatchResult, Slicing } from '@/outbox/batches';
import { applyInOrder } from './apply-in-order';

/** With fewer rows than this, a statement's time is mostly its round trip. */
const leastRows = 100;
const longestRestsMs = 1000;

/** Does one batch's work in slices, and rests between them. */
export interface Slicer {
  /** False at full speed. */
  rests: boolean;
  /** The size of a slice, for a batch of this many rows or keys. */
  sizeFor(count: number): number;
  /** Rests, unless the slice is the first. */
  beforeSlice(): Promise<void>;
  /** For the console's own work on a slice that the source has finished. The source is resting meanwhile. */
  asRest<Result>(work: () => Result): Result;
  restedMs(): number;
}

export function startSlicer({ count: slices, restRatio }: Slicing = { count: 1, restRatio: 0 }): Slicer {
  const startedAt = performance.now();
  let restedMs = 0;
  let slicesBegun = 0;
  return {
    rests: restRatio > 0,
    sizeFor: (count) => Math.ceil(count / Math.max(Math.min(slices, Math.floor(count / leastRows)), 1)),
    async beforeSlice() {
      if ((slicesBegun += 1) === 1) return;
      const from = performance.now();
      const dueMs = (from - startedAt - restedMs) * restRatio;
      // A slice that had to wait for a lock must not make the batch hold its own for long.
      await sleep(Math.max(Math.min(dueMs, longestRestsMs) - restedMs, 0));
      restedMs += performance.now() - from;
    },
    asRest(work) {
      const from = performance.now();
      const result = work();
      // At full speed the source is already at work on the next slice.
      if (restRatio > 0) restedMs += performance.now() - from;
      return result;
    },
    restedMs: () => restedMs,
  };
}

export function inSlices<Row extends { id: string }>(
  slicer: Slicer,
  rows: Row[],
  apply: (slice: Row[]) => Promise<BatchResult>,
): Promise<BatchResult> {
  const size = Math.max(slicer.sizeFor(rows.length), 1);
  const slices = Array.from({ length: Math.ceil(rows.length / size) }, (_, index) =>
    rows.slice(index * size, (index + 1) * size),
  );
  return applyInOrder(slices, async (slice) => {
    await slicer.beforeSlice();
    return apply(slice);
  });
}
