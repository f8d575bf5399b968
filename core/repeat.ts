import { setTimeout } from 'node:timers/promises';
import type { Context } from './context';
import { loggableError } from './loggable-error';

/** Sleeps, but no longer than until the signal fires. */
export async function rest(milliseconds: number, signal: AbortSignal): Promise<void> {
  await setTimeout(milliseconds, undefined, { signal }).catch(() => undefined);
}

/**
 * Runs `step` again and again until the signal fires. A failure is logged once, however often it repeats. A wake-up
 * during a step or the rest after it ends that rest.
 */
export async function repeat(
  { log }: Context,
  restMs: number,
  signal: AbortSignal,
  step: () => Promise<void>,
  wakeUps?: Context['runnerWakeUps'],
): Promise<void> {
  let lastFailure: string | undefined;
  while (!signal.aborted) {
    const restOver = new AbortController();
    const endRest = (): void => restOver.abort();
    signal.addEventListener('abort', endRest);
    wakeUps?.on('wake', endRest);
    try {
      await step();
      lastFailure = undefined;
    } catch (thrown) {
      const error = loggableError(thrown);
      if (error.message !== lastFailure)
        log.error({ error }, 'Background work failed, and will be tried again');
      lastFailure = error.message;
    }
    await rest(restMs, restOver.signal);
    signal.removeEventListener('abort', endRest);
    wakeUps?.off('wake', endRest);
  }
}
