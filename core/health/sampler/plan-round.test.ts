import { expect, test } from 'vitest';
import { sourcesOf } from '@/test/support/attach';
import { planJobs } from './jobs';
import { isDue } from './plan-round';
import { recordAnswers } from './record-round';
import { newSamplerState } from './state';

const { orders: settings } = sourcesOf('sources: { orders: { url: "postgres://db/shop", table: outbox } }');
const { interval, budget } = settings.sampling;
const hour = 3_600_000;

/** An hour of rounds on a large table, with these costs in milliseconds. No statement is run. */
function anHourOf(costs, walk) {
  const state = newSamplerState(settings);
  Object.assign(state.walk, { after: '1', ...walk });
  const { jobs } = planJobs({ scans: Object.fromEntries(Object.keys(costs).map((name) => [name, []])) });
  const totals = { stretches: 0, spentMs: 0 };
  for (let at = 0; at < hour; at += interval) {
    const round = { source: { settings }, state, at, kind: 'budgeted' };
    for (const job of jobs) {
      if (!isDue(round, job, 0)) continue;
      recordAnswers(round, job, { answers: {}, partial: false, costMs: costs[job.name] });
      totals.spentMs += costs[job.name];
      if (job.name === 'walk') totals.stretches++;
    }
  }
  return totals;
}

test('the first pass through a large table reads a stretch in each round that the budget allows', () => {
  expect(anHourOf({ backlog: 1, walk: 50 }).stretches).toBe(hour / interval);
  expect(anHourOf({ backlog: 200, ages: 200, dead: 200, walk: 300 }).spentMs).toBeLessThan(hour * budget);
});

test.each([{ wasClear: true }, { isClear: false }])('any other pass keeps to its own share: %o', (walk) => {
  expect(anHourOf({ backlog: 1, walk: 50 }, walk).stretches).toBeLessThan(70);
});
