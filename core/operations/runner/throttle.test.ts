import { expect, test } from 'vitest';
import { paceSettings } from '@/contract/config/repairs';
import { fullSpeed, judgeLoad, newThrottle } from './throttle';

const pace = paceSettings.parse({});
const quiet = { trace: '', working: 0, waiting: 0, relayMs: 0, standbyLagMs: 0 };

/** A server whose batches take 10 ms, and begin when the last rest is over. */
function startServer() {
  const throttle = newThrottle();
  let now = 0;
  return function run(batches, { busy = false, before = {}, after = {}, ...times } = {}) {
    let verdict;
    for (let batch = 0; batch < batches; batch += 1) {
      now += 10;
      const seen = { ...quiet, trace: busy ? String(now) : '', ...before };
      const load = {
        before: before && seen,
        after: before && { ...seen, ...after },
        workMs: 9,
        commitMs: 1,
        ...times,
      };
      verdict = judgeLoad(throttle, load, pace, now);
      verdict = { ...verdict, restMs: Math.max(verdict.restUntil - now, 0) };
      now += verdict.restMs;
    }
    return verdict;
  };
}

test('an idle server gets full speed, even with slow commits or a transaction left open', () => {
  const run = startServer();
  expect(run(50, { before: { trace: 'open', working: 1 } })).toMatchObject(fullSpeed);
  expect(run(50, { before: { trace: 'open', working: 1 }, commitMs: 80 })).toMatchObject(fullSpeed);
});

test('other work gets short slices and rests, until it has been gone for a while', () => {
  const run = startServer();
  const { reason, slicing, restMs } = run(20, { busy: true });
  expect(reason).toBe('otherSessions');
  expect(slicing.count).toBeGreaterThan(5);
  expect(restMs).toBeGreaterThan(0);
  expect(run(20).reason).toBe('otherSessions');
  expect(run(600)).toMatchObject(fullSpeed);
});

test.each([
  ['slowCommits', { commitMs: 9 }],
  ['relayLatency', { after: { relayMs: 30 } }],
  ['diskWaits', { after: { waiting: 4 } }],
  ['activeSessions', { after: { working: 12 } }],
  ['replicaLag', { after: { standbyLagMs: 20_000 } }],
  ['slowBatches', { workMs: 1500 }],
])('%s makes slices shorter and rests longer, and the run recovers', (reason, strain) => {
  const run = startServer();
  const calm = run(200, { busy: true });

  const strained = run(20, { busy: true, ...strain });

  expect(strained.reason).toBe(reason);
  expect(strained.slicing.count).toBeGreaterThan(calm.slicing.count * 2);
  expect(strained.restMs).toBeGreaterThanOrEqual(calm.restMs * 2);
  expect(strained.restMs).toBeLessThanOrEqual(5000);
  expect(run(1000, { busy: true })).toMatchObject({ reason: 'otherSessions', slicing: calm.slicing });
});

test('a slow commit now and then changes nothing', () => {
  const run = startServer();
  const { slicing } = run(200, { busy: true });
  for (let time = 0; time < 10; time += 1) {
    expect(run(1, { busy: true, commitMs: 40 })).toMatchObject({ reason: 'otherSessions', slicing });
    run(2, { busy: true });
  }
});

test('what is as slow or as busy after a rest is not put down to the run', () => {
  const usual = { busy: true, commitMs: 40, before: { working: 30, waiting: 5, relayMs: 200 } };
  expect(startServer()(100, usual).reason).toBe('otherSessions');
});

test('a standby that falls behind slows a run on an idle server too', () => {
  expect(startServer()(5, { after: { standbyLagMs: 20_000 } }).reason).toBe('replicaLag');
});

test('a server that shows no sessions is not taken for idle', () => {
  expect(startServer()(5, { before: null }).reason).toBe('otherSessions');
});

test('two runs on one server rest in turn', () => {
  const throttle = newThrottle();
  const load = { before: null, after: null, workMs: 100 };
  const [first, second] = [1, 2].map(() => judgeLoad(throttle, load, pace, 0).restUntil);
  expect(second).toBeCloseTo(2 * first);
});

test('one stall that hits five runs does not add up their rests beyond the longest', () => {
  const throttle = newThrottle();
  const load = { before: null, after: null, workMs: 8000 };
  const rests = Array.from({ length: 5 }, () => judgeLoad(throttle, load, pace, 0).restUntil);
  expect(Math.max(...rests)).toBe(5000);
});

test('what a batch has rested between its slices is not rested again', () => {
  const run = startServer();
  expect([0, 6, 50].map((restedMs) => run(5, { busy: true, restedMs }).restMs)).toEqual([10, 4, 0]);
});
