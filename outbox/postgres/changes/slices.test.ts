import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { startSlicer } from './slices';

vi.mock('node:timers/promises', () => ({ setTimeout: vi.fn(async (ms) => void vi.advanceTimersByTime(ms)) }));
beforeEach(() => void vi.useFakeTimers({ toFake: ['performance'] }));
afterEach(() => void vi.useRealTimers());

/** One slice, and the rest after it. */
async function runSlice(slicer, { sourceMs, consoleMs }) {
  await slicer.beforeSlice();
  vi.advanceTimersByTime(sourceMs);
  slicer.asRest(() => vi.advanceTimersByTime(consoleMs));
  await slicer.beforeSlice();
  return { sleptMs: sleep.mock.lastCall[0], restedMs: slicer.restedMs() };
}

test.each([
  [0, { sleptMs: 12, restedMs: 12 }],
  [5, { sleptMs: 7, restedMs: 12 }],
  [20, { sleptMs: 0, restedMs: 20 }],
])("%i ms of the console's own work count toward the source's rest", async (consoleMs, expected) => {
  const slicer = startSlicer({ count: 4, restRatio: 2 });
  expect(await runSlice(slicer, { sourceMs: 6, consoleMs })).toEqual(expected);
});

test('at full speed nothing counts as rest', async () => {
  expect((await runSlice(startSlicer(), { sourceMs: 6, consoleMs: 5 })).restedMs).toBe(0);
});
