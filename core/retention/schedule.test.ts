import { expect, test } from 'vitest';
import { retentionSettings } from '@/contract/config/retention';
import { ticksAfter, whyResting } from '@/core/policies/schedule';
import { policySentences } from './policy-sentences';

const policy = (settings) => retentionSettings.parse({ keep: '7d', timezone: 'Europe/Berlin', ...settings });

/** The times at which a scheduler that looks every ten minutes starts a run. */
function runsBetween(settings, from, to) {
  const runs = [];
  let ranThrough = new Date(from);
  for (let now = Date.parse(from) + 500; now < Date.parse(to); now += 600_000) {
    if (ticksAfter(settings, ranThrough)[0] <= now)
      runs.push((ranThrough = new Date(now)).toISOString().slice(5, 16));
  }
  return runs;
}

test('a time that the clocks skip runs as they jump, and one that they repeat runs once', () => {
  const settings = policy({ cron: '30 2 * * *' });
  expect(runsBetween(settings, '2027-03-27T00:00Z', '2027-03-30T00:00Z')).toEqual([
    '03-27T01:30',
    '03-28T01:00',
    '03-29T00:30',
  ]);
  expect(runsBetween(settings, '2027-10-30T00:00Z', '2027-11-02T00:00Z')).toEqual([
    '10-30T00:30',
    '10-31T00:30',
    '11-01T01:30',
  ]);
});

test('a late run within the repeated hour is not followed by another that day', () => {
  const [next] = ticksAfter(policy({ cron: '30 2 * * *' }), new Date('2027-10-31T01:10Z'));
  expect(next.toISOString()).toBe('2027-11-01T01:30:00.000Z');
});

test("a window is in the policy's zone, and may span midnight", () => {
  const rests = (window, time) =>
    whyResting(policy({ window }), new Date(`2027-01-10T${time}Z`)) !== undefined;
  expect(['20:59', '21:00', '23:00', '04:59', '05:00'].map((time) => rests('22:00-06:00', time))).toEqual([
    true,
    false,
    false,
    false,
    true,
  ]);
  expect(['07:59', '08:00', '16:00'].map((time) => rests('09:00 - 17:00', time))).toEqual([
    true,
    false,
    true,
  ]);
});

test('a cron pattern that is wrong or never due is refused', () => {
  for (const cron of ['daily', '61 * * * *', '0 0 31 2 *', '2030-01-01T00:00:00'])
    expect(() => policy({ cron })).toThrow('expected a cron pattern');
});

test('a policy reads as sentences', () => {
  expect(policySentences(policy({ byType: { Ping: '1h' }, keepDead: '90d' }))).toEqual([
    'Sent rows are archived and deleted after 7 days.',
    'Those of type Ping after 1 hour.',
    'Discarded rows stay.',
    'Dead rows are archived and deleted after 90 days.',
    'Schedule: at 03:00, every day (Europe/Berlin).',
    'Archives and before-images are kept for ever.',
  ]);
});
