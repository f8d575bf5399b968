import { messageEndpoints } from '@/contract/api/messages';
import { defineAction } from '@/core/action';
import { requireSource } from '@/core/context';
import { decodeCursor, firstCursor } from '@/outbox/cursor';
import { findInContents } from './find/in-contents';
import { findInIds } from './find/in-ids';
import { searchPlanOf } from './find/search-plan';

export const findMessages = defineAction(messageEndpoints.findMessages, async (context, input) => {
  const source = requireSource(context, input.name);
  const plan = searchPlanOf(source.settings, input.find);
  if (input.in === 'ids') return findInIds(source, plan);
  return findInContents(source, plan, input.cursor ? decodeCursor(input.cursor) : firstCursor(true));
});
