import { messageEndpoints } from '@/contract/api/messages';
import { mappedFields, whyUnmapped } from '@/contract/config/mapped-fields';
import { states } from '@/contract/states';
import { defineAction } from '@/core/action';
import { requireSource } from '@/core/context';

export const getMessageView = defineAction(messageEndpoints.getMessageView, async (context, { name }) => {
  const { settings, outbox } = requireSource(context, name);
  const mapped = await outbox.messages.states();
  return {
    states: states.map((state) => ({
      state,
      unavailable: mapped.includes(state) ? null : whyUnmapped(settings, state),
    })),
    fields: [...new Set(mappedFields(settings).map(([field]) => field))],
    revealRole: settings.masking.reveal === 'nobody' ? null : settings.masking.reveal,
  };
});
