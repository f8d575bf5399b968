import { messageEndpoints } from '@/contract/api/messages';
import { defineAction } from '@/core/action';
import { locateMessage } from './groups/member-ids';
import { maskedMessage } from './message/read-message';

export const getMessage = defineAction(messageEndpoints.getMessage, async (context, { name, ...given }) => {
  const { source, address, shownId } = locateMessage(context, name, given);
  const message = maskedMessage(source, await source.outbox.messages.get(address));
  return { ...message, id: shownId(message.id) };
});
