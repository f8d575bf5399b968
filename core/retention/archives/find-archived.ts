import { retentionEndpoints } from '@/contract/api/retention';
import { defineAction } from '@/core/action';
import { requireSource } from '@/core/context';
import { filterArchive } from './filter-archive';
import { searchArchive } from './search-archive';

export const findArchived = defineAction(
  retentionEndpoints.findArchived,
  async (context, { name, find, q = '', ...search }) => {
    const source = requireSource(context, name);
    return find === undefined
      ? filterArchive(context, source, { ...search, q })
      : searchArchive(context, source, { ...search, find });
  },
);
