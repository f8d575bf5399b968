import { messageEndpoints } from '@/contract/api/messages';
import { defineAction } from '@/core/action';
import { requireSourceOrGroup } from '@/core/sources/groups';
import { isGroup } from '@/core/sources/source';
import { decodeCursor, firstCursor } from '@/outbox/cursor';
import { findInContents } from './find/in-contents';
import { findInIds } from './find/in-ids';
import { searchPlanOf } from './find/search-plan';
import { findInGroup } from './groups/find-in-group';

export const findMessages = defineAction(messageEndpoints.findMessages, async (context, input) => {
  const source = requireSourceOrGroup(context, input.name);
  if (isGroup(source)) return findInGroup(context, source, input);
  const plan = searchPlanOf(source.settings, input.find);
  if (input.in === 'ids') return findInIds(source, plan);
  return findInContents(source, plan, input.cursor ? decodeCursor(input.cursor) : firstCursor(true));
});
