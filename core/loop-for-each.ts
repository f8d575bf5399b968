import { isDeepStrictEqual } from 'node:util';
import { second } from '@/contract/duration';
import { rest } from './repeat';

/**
 * Keeps a loop running for each entry of a list that a reload can change, until the signal fires. The loop of an entry
 * that has gone or changed is stopped, and has ended before the next of that name starts.
 */
export async function loopForEach<Value>(
  entries: () => Iterable<[string, Value]>,
  signal: AbortSignal,
  loop: (name: string, value: Value, signal: AbortSignal) => Promise<void>,
): Promise<void> {
  const running = new Map<string, { value: Value; stopping: AbortController; ended: Promise<unknown> }>();
  while (!signal.aborted) {
    const wanted = new Map(entries());
    for (const [name, { value, stopping }] of running)
      if (!isDeepStrictEqual(wanted.get(name), value)) stopping.abort();
    for (const [name, value] of wanted) {
      if (running.has(name)) continue;
      const stopping = new AbortController();
      const ended = loop(name, value, stopping.signal).finally(() => running.delete(name));
      running.set(name, { value, stopping, ended });
    }
    await rest(second / 4, signal);
  }
  for (const { stopping } of running.values()) stopping.abort();
  await Promise.all([...running.values()].map(({ ended }) => ended));
}
