import { operationEndpoints } from '@/contract/api/operations';
import { defineAction } from '@/core/action';
import { requireSourceOrGroup } from '@/core/sources/groups';
import { askAnyMember } from './group/ask-any-member';
import { readCapabilities } from './capabilities';

export const listCapabilities = defineAction(
  operationEndpoints.listCapabilities,
  async (context, { name }) => ({
    items: await askAnyMember(requireSourceOrGroup(context, name), readCapabilities),
  }),
);
