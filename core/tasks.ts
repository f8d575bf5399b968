import { second } from '@/contract/duration';
import type { Context } from './context';
import { loggableError } from './loggable-error';
import { rest } from './repeat';

export interface Tasks {
  /** Does nothing if this key's task is still running, or resting after a failure. */
  start(key: string, task: () => Promise<unknown>): void;
  has(key: string): boolean;
  finished(): Promise<void>;
}

const longestRestMs = 30 * second;

export const backOffMs = (earlierFailures: number): number =>
  Math.min(second * 2 ** earlierFailures, longestRestMs);

/** Runs tasks side by side, one at a time for each key. Each failure in a row doubles the rest before that key's next try. */
export function tasksByKey({ log }: Context, signal: AbortSignal, failureMessage: string): Tasks {
  const running = new Map<string, Promise<void>>();
  const failures = new Map<string, { count: number; at: number }>();

  async function run(key: string, task: () => Promise<unknown>): Promise<void> {
    try {
      await task();
      failures.delete(key);
    } catch (error) {
      log.error({ error: loggableError(error), key }, failureMessage);
      const last = failures.get(key);
      // A task that worked for a while before it failed starts again with a short rest.
      const count = last && Date.now() - last.at < 2 * longestRestMs ? last.count + 1 : 0;
      failures.set(key, { count, at: Date.now() });
      await rest(backOffMs(count), signal);
    }
    running.delete(key);
  }

  return {
    start: (key, task) => void (running.has(key) || running.set(key, run(key, task))),
    has: (key) => running.has(key),
    finished: async () => void (await Promise.all(running.values())),
  };
}
