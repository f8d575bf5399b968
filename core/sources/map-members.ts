import type { Source } from './source';

/** A server has few connections, and other work needs them too. */
const mostAtOnce = 2;

/** `work` for each source, in their order. It runs for few at once on each server, and stops starting after a failure. */
export async function mapMembers<T>(sources: Source[], work: (source: Source) => Promise<T>): Promise<T[]> {
  const results: T[] = [];
  const queues = new Map<Source['server'], [number, Source][]>();
  for (const entry of sources.entries()) {
    const queue = queues.get(entry[1].server) ?? [];
    queues.set(entry[1].server, queue);
    queue.push(entry);
  }
  async function drain(queue: [number, Source][]): Promise<void> {
    try {
      for (let next; (next = queue.shift());) results[next[0]] = await work(next[1]);
    } catch (error) {
      for (const other of queues.values()) other.length = 0;
      throw error;
    }
  }
  await Promise.all(
    [...queues.values()].flatMap((queue) => Array.from({ length: mostAtOnce }, () => drain(queue))),
  );
  return results;
}
