import { messageEndpoints } from '@/contract/api/messages';
import { mappedFields } from '@/contract/config/mapped-fields';
import { states } from '@/contract/states';
import { defineAction } from '@/core/action';
import { requireSource } from '@/core/context';
import { whyUnmapped } from '@/outbox/postgres/mapping';

export const getMessageView = defineAction(messageEndpoints.getMessageView, (context, { name }) =>
  requireSource(context, name).read(async (_, mapping) => {
    const { settings } = mapping;
    return {
      states: states.map((state) => ({
        state,
        unavailable: mapping.states[state] ? null : whyUnmapped(settings, state),
      })),
      fields: [...new Set(mappedFields(settings).map(([field]) => field))],
      revealRole: settings.masking.reveal === 'nobody' ? null : settings.masking.reveal,
    };
  }),
);
