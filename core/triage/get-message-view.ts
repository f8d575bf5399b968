import { messageEndpoints } from '@/contract/api/messages';
import { mappedFields, whyUnmapped } from '@/contract/config/mapped-fields';
import { states } from '@/contract/states';
import { defineAction } from '@/core/action';
import { requireSourceOrGroup } from '@/core/sources/groups';
import { askSomeMembers } from './groups/some-members';

export const getMessageView = defineAction(messageEndpoints.getMessageView, async (context, { name }) => {
  const source = requireSourceOrGroup(context, name);
  const { settings } = source;
  const [mapped] = await askSomeMembers(source, 1, ({ outbox }) => outbox.messages.states());
  return {
    states: states.map((state) => ({
      state,
      unavailable: !mapped
        ? 'The group has no members.'
        : mapped.includes(state)
          ? null
          : whyUnmapped(settings, state),
    })),
    fields: [...new Set(mappedFields(settings).map(([field]) => field))],
    revealRole: settings.masking.reveal === 'nobody' ? null : settings.masking.reveal,
  };
});
