import { minute, second } from '@/contract/duration';
import type { Context } from '@/core/context';
import { holdLease } from '@/core/leases';
import { loopForEach } from '@/core/loop-for-each';
import { repeat } from '@/core/repeat';
import { alertConfigName } from './alert-configs';
import { evaluateAlerts } from './evaluate-alerts';
import { sendNotices } from './send-notices';

/** Beyond a hundred operations that wait for a person, their alerts are evaluated less often, so that the cost stays flat. */
const restForEachMs = 10;

/** Each receiver has a loop of its own, so that one that is down holds up no other. */
export async function runAlerts(context: Context, signal: AbortSignal): Promise<void> {
  let operationsDueAt = 0;
  await Promise.all([
    repeat(context, second, signal, async () => {
      // A lease for each config, because another replica may lack some of our sources or rules.
      if (!(await holdLease(context, alertConfigName(context)))) return;
      if (performance.now() < operationsDueAt) return void (await evaluateAlerts(context, 'rules'));
      const waiting = await evaluateAlerts(context);
      operationsDueAt = performance.now() + Math.min(waiting * restForEachMs, minute);
    }),
    loopForEach(
      () => Object.entries(context.config.alerts.receivers),
      signal,
      (name, receiver, stop) =>
        repeat(context, second / 2, stop, () => sendNotices(context, name, receiver, stop)),
    ),
  ]);
}
