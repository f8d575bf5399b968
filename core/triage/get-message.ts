import { messageEndpoints } from '@/contract/api/messages';
import { defineAction } from '@/core/action';
import { requireSource } from '@/core/context';
import { maskedMessage } from './message/read-message';

export const getMessage = defineAction(messageEndpoints.getMessage, async (context, { name, ...address }) => {
  const source = requireSource(context, name);
  return maskedMessage(source, await source.outbox.messages.get(address));
});
