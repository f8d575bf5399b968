import { healthEndpoints } from '@/contract/api/health';
import { defineAction } from '@/core/action';
import { requireSourceOrGroup } from '@/core/sources/groups';
import { isGroup } from '@/core/sources/source';
import { readGroup } from './groups/group-readings';

export const listMembers = defineAction(healthEndpoints.listMembers, async (context, { name }) => {
  const source = requireSourceOrGroup(context, name);
  return { items: isGroup(source) ? (await readGroup(context, source)).members : [] };
});
