import type { Receiver } from '@/contract/config/alerts';
import { second } from '@/contract/duration';
import type { Context } from '@/core/context';
import { loopForEach } from '@/core/loop-for-each';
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
  const queues = new Map<string, Notice[]>();
  const receivers = (): [string, Receiver][] =>
    Object.entries(context.config.alerts.receivers).filter(([, { kinds }]) => kinds.includes('alert'));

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
      for (const [name] of receivers()) queues.set(name, [...(queues.get(name) ?? []), notice]);
    },
    run: (stopping) =>
      loopForEach(receivers, stopping, (name, receiver, signal) =>
        repeat(context, second / 2, signal, async () => {
          const [notice] = queues.get(name) ?? [];
          if (!notice) return;
          await send(name, receiver, notice, signal);
          // If a reload has changed the receiver meanwhile, its next loop tries again.
          if (!signal.aborted) queues.get(name)?.shift();
        }),
      ),
  };
}
