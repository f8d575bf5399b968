import { EventEmitter } from 'node:events';
import { expect, test, vi } from 'vitest';
import { hour } from '@/contract/duration';
import { repeat } from './repeat';

test('a wake-up ends the rest, even if it comes during the step before, and leaves no listener behind', async () => {
  const [wakeUps, stopping] = [new EventEmitter(), new AbortController()];
  const step = vi.fn().mockImplementationOnce(async () => void wakeUps.emit('wake'));

  const repeating = repeat({}, hour, stopping.signal, step, wakeUps);
  await expect.poll(() => step.mock.calls.length).toBe(2);
  wakeUps.emit('wake');
  await expect.poll(() => step.mock.calls.length).toBe(3);
  stopping.abort();
  await repeating;

  expect([step.mock.calls.length, wakeUps.listenerCount('wake')]).toEqual([3, 0]);
});
