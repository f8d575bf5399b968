import { type FoundInArchive, retentionEndpoints } from '@/contract/api/retention';
import { defineAction } from '@/core/action';
import { filterArchive } from './filter-archive';
import { searchArchive } from './search-archive';
import { requireSourceOrGroup } from '@/core/sources/groups';
import { idInMember } from '@/core/sources/member-filter';
import { isGroup, type Source } from '@/core/sources/source';
import { searchGroupArchive } from './group-archive';

export const findArchived = defineAction(
  retentionEndpoints.findArchived,
  async (context, { name, find, q = '', ...search }) => {
    const source = requireSourceOrGroup(context, name);
    const searchOne = (
      member: Source,
      page: Pick<typeof search, 'limit' | 'cursor'>,
    ): Promise<FoundInArchive> => {
      if (find === undefined) return filterArchive(context, member, { ...page, q });
      const text = idInMember(member.settings, find) ?? find;
      return searchArchive(context, member, { ...search, ...page, find: text });
    };
    return isGroup(source)
      ? searchGroupArchive(context, source, search, searchOne)
      : searchOne(source, search);
  },
);
