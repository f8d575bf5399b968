import { syncBuiltinESMExports } from 'node:module';
import timers from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { startSlicer } from './slices';

/** One slice, and the rest after it. With no await, since test files share their process and no other code may see this clock. */
function runSlice(slicing, { sourceMs, consoleMs }) {
  const now = vi.spyOn(performance, 'now').mockReturnValue(100);
  const sleep = vi.spyOn(timers, 'setTimeout').mockResolvedValue(undefined);
  syncBuiltinESMExports();
  try {
    const slicer = startSlicer(slicing);
    void slicer.beforeSlice();
    now.mockReturnValue(100 + sourceMs);
    slicer.asRest(() => now.mockReturnValue(100 + sourceMs + consoleMs));
    const restedMs = slicer.restedMs();
    void slicer.beforeSlice();
    return { restedMs, sleptMs: sleep.mock.lastCall[0] };
  } finally {
    now.mockRestore();
    sleep.mockRestore();
    syncBuiltinESMExports();
  }
}

test.each([
  [0, 12],
  [5, 7],
  [20, 0],
])("%i ms of the console's own work count toward the source's rest", (consoleMs, sleptMs) => {
  const slicing = { count: 4, restRatio: 2 };
  expect(runSlice(slicing, { sourceMs: 6, consoleMs })).toEqual({ restedMs: consoleMs, sleptMs });
});

test('at full speed nothing counts as rest', () => {
  expect(runSlice(undefined, { sourceMs: 6, consoleMs: 5 }).restedMs).toBe(0);
});
