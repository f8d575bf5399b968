import { messageEndpoints } from '@/contract/api/messages';
import { defineAction } from '@/core/action';
import { recordAuditAlone } from '@/core/audit/record-audit';
import { requireRightToReveal } from '@/core/masking/reveal-rights';
import { locateMessage } from './groups/member-ids';
import { revealedMessage } from './message/read-message';

export const revealMessage = defineAction(
  messageEndpoints.revealMessage,
  async (context, { name, reason, ...given }) => {
    const { source, address, shownId } = locateMessage(context, name, given);
    requireRightToReveal(context, source, 'Revealing');

    const stored = await source.outbox.messages.get(address);
    const { id, state } = stored.summary;
    await recordAuditAlone(context, {
      action: 'message.revealed',
      source: source.name,
      reason,
      detail: { message: id, state },
    });
    return { ...revealedMessage(source, stored), id: shownId(id) };
  },
);
