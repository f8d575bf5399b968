import type { Receiver } from '@/contract/config/alerts';
import { second } from '@/contract/duration';
import type { Context } from '@/core/context';
import { repeat, rest } from '@/core/repeat';
import type { Notice } from '@/db/schema/alerts';
import { postNotice, retryDelayMs } from './post-notice';

export interface DirectNotices {
  add(notice: Notice): void;
  /** Sends them in order, until the signal fires. */
  run(signal: AbortSignal): Promise<void>;
}

/**
 * Notices about the store itself, which wait in memory. They go to every receiver of alerts, whatever its `sources`,
 * because the alerts of all sources depend on the store.
 */
export function createDirectNotices(context: Context): DirectNotices {
  const queues = Object.entries(context.config.alerts.receivers)
    .filter(([, { kinds }]) => kinds.includes('alert'))
    .map(([name, receiver]) => ({ name, receiver, waiting: [] as Notice[] }));

  async function send(name: string, receiver: Receiver, notice: Notice, signal: AbortSignal): Promise<void> {
    for (let attempts = 0; !signal.aborted; attempts += 1) {
      const failure = await postNotice(receiver, notice);
      if (!failure) return;
      context.log.warn({ receiver: name, problem: failure.problem }, 'A notice was not accepted');
      const delayMs = retryDelayMs(notice, failure, attempts, context.now());
      if (delayMs === undefined) return;
      await rest(delayMs, signal);
    }
  }

  return {
    add(notice) {
      for (const { waiting } of queues) waiting.push(notice);
    },
    async run(stopping) {
      await Promise.all(
        queues.map(({ name, receiver, waiting }) => {
          const signal = AbortSignal.any([stopping]);
          return repeat(context, second / 2, signal, async () => {
            for (const notice of waiting.splice(0)) await send(name, receiver, notice, signal);
          });
        }),
      );
    },
  };
}
