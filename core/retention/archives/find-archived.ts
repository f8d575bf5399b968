import { retentionEndpoints } from '@/contract/api/retention';
import { defineAction } from '@/core/action';
import { requireSource } from '@/core/context';
import { searchArchive } from './search-archive';

export const findArchived = defineAction(
  retentionEndpoints.findArchived,
  async (context, { name, ...search }) => searchArchive(context, requireSource(context, name), search),
);
