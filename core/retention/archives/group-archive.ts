import { and, eq, inArray } from 'drizzle-orm';
import type { FoundInArchive } from '@/contract/api/retention';
import { kindsThat } from '@/contract/kinds';
import { joinMemberId, splitMemberId } from '@/contract/member-id';
import type { Context } from '@/core/context';
import type { Group, Source } from '@/core/sources/source';
import { batches, operations } from '@/db/schema/operations';
import { isSourceOrItsMember } from '@/db/schema/sources';
import { wrongCursor } from '@/outbox/cursor';
import { isSourceError } from '@/outbox/source-error';

interface Page {
  limit: number;
  cursor?: string;
}

async function membersWithArchives({ store }: Context, group: Group): Promise<Source[]> {
  const found = await store
    .selectDistinct({ id: operations.sourceId })
    .from(operations)
    .innerJoin(batches, eq(batches.operationId, operations.id))
    .where(
      and(
        isSourceOrItsMember(operations.sourceId, group.id),
        inArray(operations.kind, kindsThat('archives')),
      ),
    );
  const ids = new Set(found.map(({ id }) => id));
  return group.members.filter(({ id }) => ids.has(id));
}

/** Searches one member's archive after another, for the group's `searchTimeout`. Its cursor is a member's, with that member. */
export async function searchGroupArchive(
  context: Context,
  group: Group,
  { limit, cursor }: Page,
  search: (member: Source, page: Page) => Promise<FoundInArchive>,
): Promise<FoundInArchive> {
  const deadline = performance.now() + group.settings.searchTimeout;
  const members = await membersWithArchives(context, group);
  const from = cursor === undefined ? undefined : splitMemberId(cursor);
  const start = cursor === undefined ? 0 : members.findIndex(({ member }) => member === from?.member);
  if (start === -1) throw wrongCursor();

  const all: FoundInArchive = { items: [], more: false, lost: [], nextCursor: null, notSearched: [] };
  for (const [index, source] of members.slice(start).entries()) {
    const { member = '' } = source;
    const inGroup = (id: string): string => joinMemberId(member, id);
    const room = limit - all.items.length;
    if (index > 0 && (room === 0 || performance.now() > deadline)) return { ...all, nextCursor: inGroup('') };
    try {
      const found = await search(source, { limit: room, cursor: (index === 0 && from?.id) || undefined });
      all.items.push(...found.items.map((item) => ({ ...item, id: inGroup(item.id) })));
      all.lost.push(...found.lost.map((lost) => ({ ...lost, ids: lost.ids.map(inGroup) })));
      all.notSearched = [...new Set([...all.notSearched, ...found.notSearched])];
      if (found.more || found.nextCursor)
        return { ...all, more: found.more, nextCursor: found.nextCursor && inGroup(found.nextCursor) };
    } catch (error) {
      if (!isSourceError(error)) throw error;
      all.notSearched.push(
        `The archive of ${member} was not searched, since a filter needs its database. ${error.message}`,
      );
    }
  }
  return all;
}
