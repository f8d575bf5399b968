import { messageEndpoints } from '@/contract/api/messages';
import { defineAction } from '@/core/action';
import { recordAuditAlone } from '@/core/audit/record-audit';
import { requireSource } from '@/core/context';
import { requireRightToReveal } from '@/core/masking/reveal-rights';
import { revealedMessage } from './message/read-message';

export const revealMessage = defineAction(
  messageEndpoints.revealMessage,
  async (context, { name, reason, ...address }) => {
    const source = requireSource(context, name);
    requireRightToReveal(context, source.settings, 'Revealing');

    const stored = await source.outbox.messages.get(address);
    const { id, state } = stored.summary;
    await recordAuditAlone(context, {
      action: 'message.revealed',
      source: name,
      reason,
      detail: { message: id, state },
    });
    return revealedMessage(source, stored);
  },
);
