import { syncBuiltinESMExports } from 'node:module';
import timers from 'node:timers/promises';
import { beforeEach, expect, test, vi } from 'vitest';
import { startSlicer } from './slices';

let sleep;
// Test files share their modules, so `vi.mock` would come too late.
beforeEach(() => {
  vi.useFakeTimers({ toFake: ['performance'] });
  sleep = vi.spyOn(timers, 'setTimeout').mockImplementation(async (ms) => void vi.advanceTimersByTime(ms));
  syncBuiltinESMExports();
  return () => {
    sleep.mockRestore();
    syncBuiltinESMExports();
    vi.useRealTimers();
  };
});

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
