import { expect, onTestFinished, test, vi } from 'vitest';
import { decodeCursor, firstCursor } from '@/outbox/cursor';
import { SourceError } from '@/outbox/source-error';
import { sourcesOf } from '@/test/support/attach';
import { findInContents } from './in-contents';
import { searchPlanOf } from './search-plan';

test('a window that the end of the search cuts short keeps its size, or each "Search further" would read fewer rows', async () => {
  const { orders: settings } = sourcesOf('sources: { orders: { url: "postgres://db/shop", table: outbox } }');
  vi.useFakeTimers({ toFake: ['performance'] });
  onTestFinished(() => vi.useRealTimers());
  const windowMs = 0.3 * settings.searchTimeout;
  async function mentions(from, { timeoutMs }) {
    vi.advanceTimersByTime(Math.min(windowMs, timeoutMs));
    if (timeoutMs < windowMs) throw new SourceError('timed out', 'timedOut');
    return { ...from, looked: from.looked + from.window };
  }

  const source = { settings, outbox: { messages: { mentions } } };
  const { nextCursor } = await findInContents(source, searchPlanOf(settings, 'R-7'), firstCursor(true));
  expect(decodeCursor(nextCursor)).toMatchObject({ looked: 6000, window: 2000 });
});
