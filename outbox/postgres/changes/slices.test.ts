import { expect, test, vi } from 'vitest';
import { startSlicer } from './slices';

/** With no await, since test files share their process and no other code may see this clock. */
function restedAfter(slicing, consoleMs) {
  const now = vi.spyOn(performance, 'now').mockReturnValue(100);
  try {
    const slicer = startSlicer(slicing);
    slicer.asRest(() => now.mockReturnValue(100 + consoleMs));
    return slicer.restedMs();
  } finally {
    now.mockRestore();
  }
}

test("the console's own work counts toward the source's rest, except at full speed", () => {
  expect([restedAfter({ count: 4, restRatio: 2 }, 5), restedAfter(undefined, 5)]).toEqual([5, 0]);
});
