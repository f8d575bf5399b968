import { messageEndpoints } from '@/contract/api/messages';
import { ConsoleError } from '@/contract/errors';
import { includesRole } from '@/contract/roles';
import { defineAction } from '@/core/action';
import { recordAuditAlone } from '@/core/audit/record-audit';
import { requireSource, requireUser } from '@/core/context';
import { revealedMessage } from './message/read-message';

export const revealMessage = defineAction(
  messageEndpoints.revealMessage,
  async (context, { name, reason, ...address }) => {
    const source = requireSource(context, name);
    const { role } = requireUser(context);
    const needed = source.settings.masking.reveal;
    if (needed === 'nobody')
      throw new ConsoleError('forbidden', 'This source lets nobody reveal masked values.');
    if (!includesRole(role, needed))
      throw new ConsoleError(
        'forbidden',
        `Revealing takes the ${needed} role on this source; yours is ${role}.`,
      );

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
