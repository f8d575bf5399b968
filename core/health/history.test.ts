import { expect, test } from 'vitest';
import { day, hour, minute } from '@/contract/duration';
import { historyRanges } from '@/contract/health';
import { createContexts } from '@/test/support/context';
import { getHistory } from './get-history';
import { pruneHistory, recordHistory } from './history';

const now = Date.UTC(2030, 0, 31, 12);
const pointAt = (msAgo, values) => ({ at: new Date(now - msAgo), ...values });

async function createHistory() {
  const { system, storeSql } = await createContexts({
    orders: { url: 'postgres://127.0.0.1/unused', table: 'outbox' },
  });
  const at = (time) => ({ ...system, now: () => new Date(time) });
  return { context: at(now), at, storeSql };
}

test('a step keeps the peak of a count and the mean of a rate, and a time with no reading is a gap', async () => {
  const { context } = await createHistory();
  await recordHistory(context, 'orders', [
    pointAt(3 * minute, { backlog: 900, inPerSecond: 1, latencyP95Seconds: 2 }),
  ]);
  await recordHistory(context, 'orders', [
    pointAt(3 * minute - 1000, { backlog: 5, inPerSecond: 4, dead: null }),
    pointAt(3 * minute - 2000, { backlog: 5, inPerSecond: 4 }),
    pointAt(minute, { backlog: 0, lowerBound: true }),
  ]);
  const { times, series, hasLowerBounds } = await getHistory(context, { name: 'orders', range: '1h' });
  expect(times.at(-1)).toBe(now / 1000);
  expect(series.backlog.slice(-4)).toEqual([900, null, 0, null]);
  expect([series.inPerSecond.at(-4), series.latencyP95Seconds.at(-4), series.dead.at(-4)]).toEqual([
    3,
    2,
    null,
  ]);
  expect(hasLowerBounds).toBe(true);
});

test('every range is a few hundred points, and the store stays bounded', async () => {
  const { context, at, storeSql } = await createHistory();
  const points = Array.from({ length: 40 * 24 }, (_, index) => pointAt(index * hour, { backlog: index }));
  await recordHistory(context, 'orders', points);
  for (const range of historyRanges) {
    const { times, series } = await getHistory(context, { name: 'orders', range });
    expect(times.length).toBeLessThan(400);
    expect(series.backlog.at(-1)).toBe(0);
  }
  expect((await getHistory(context, { name: 'orders', range: '30d' })).series.backlog[0]).toBe(30 * 24);

  await pruneHistory(at(now + 8 * day));
  expect(await storeSql`select distinct step_seconds as step from health_history`).toEqual([{ step: 7200 }]);
  await pruneHistory(at(now + 31 * day));
  expect(await storeSql`select from health_history`).toHaveLength(0);
});
