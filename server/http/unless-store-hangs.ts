import { second } from '@/contract/duration';
import { ConsoleError } from '@/contract/errors';
import type { Context } from '@/core/context';

/** While the store's writes hang, a read may still get through. It has this long. */
const checkEveryMs = 2 * second;

/** Ends the wait for a request once the store is known to hang. The request's work cannot be called back. */
export async function unlessStoreHangs<T>(
  { storeMonitor }: Context,
  { method }: Request,
  work: () => Promise<T>,
): Promise<T> {
  const before = storeMonitor.problem();
  if (before?.cause === 'unreachable') throw new ConsoleError('store-unavailable', before.message);

  const caution =
    method === 'GET' ? '' : ' This request may still take effect, so check before you repeat it.';
  let timer: NodeJS.Timeout | undefined;
  const hung = new Promise<never>((_, reject) => {
    timer = setInterval(() => {
      const problem = storeMonitor.problem();
      if (problem?.cause === 'unreachable' || problem?.cause === 'stalled')
        reject(new ConsoleError('store-unavailable', problem.message + caution));
    }, checkEveryMs);
  });
  try {
    return await Promise.race([work(), hung]);
  } finally {
    clearInterval(timer);
  }
}
