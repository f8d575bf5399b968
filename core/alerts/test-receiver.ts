import { alertEndpoints } from '@/contract/api/alerts';
import { ConsoleError } from '@/contract/errors';
import { defineAction } from '@/core/action';
import { recordAudit } from '@/core/audit/record-audit';
import { actorName, inTransaction } from '@/core/context';
import type { Notice } from '@/db/schema/alerts';
import { postNotice } from './post-notice';
import { recordAttempt } from './receivers';

/** It goes past the queue, so that the caller gets the answer. */
export const testReceiver = defineAction(alertEndpoints.testReceiver, async (outer, { receiver: name }) => {
  const [, receiver] = Object.entries(outer.config.alerts.receivers).find(([one]) => one === name) ?? [];
  if (!receiver) throw new ConsoleError('not-found', `There is no receiver named ${name}.`);
  const notice: Notice = {
    alertId: crypto.randomUUID(),
    kind: 'alert',
    source: 'outbox-console',
    rule: 'test',
    severity: receiver.severity,
    status: 'firing',
    title: 'Outbox Console: a test notice',
    message: `Sent by ${actorName(outer.actor)}. Nothing is wrong.`,
    link: `${outer.publicUrl}/alerts`,
    at: outer.now().toISOString(),
  };
  const failure =
    (await postNotice(receiver, notice)) ?? (await postNotice(receiver, { ...notice, status: 'resolved' }));
  await inTransaction(outer, async (context) => {
    await recordAttempt(context, name, failure);
    await recordAudit(context, {
      action: 'receiver.tested',
      reason: failure?.problem,
      detail: { receiver: name },
    });
  });
  return { accepted: !failure, problem: failure?.problem ?? null, answer: failure?.answer ?? null };
});
