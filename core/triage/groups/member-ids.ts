import { ConsoleError, invalidFields } from '@/contract/errors';
import { joinMemberId, splitMemberId } from '@/contract/member-id';
import type { Context } from '@/core/context';
import { memberOf } from '@/core/sources/each-member';
import { findMember, requireSourceOrGroup } from '@/core/sources/groups';
import { type Group, isGroup, type Source } from '@/core/sources/source';
import type { MessageAddress } from '@/outbox/messages';

export interface LocatedMessage {
  source: Source;
  address: MessageAddress;
  /** An id of that source, as the caller knows it. */
  shownId(id: string): string;
}

export function inGroup<Row extends { id: string }>(member: Source, row: Row): Row {
  return { ...row, id: joinMemberId(memberOf(member), row.id) };
}

export function locateInGroup(
  context: Context,
  group: Group,
  groupId: string,
  path = 'id',
): { source: Source; id: string } {
  const parts = splitMemberId(groupId);
  if (!parts) {
    const example = joinMemberId(group.members[0]?.member ?? 'member', '1042');
    throw invalidFields({ path, problem: `in a group an id starts with its member, as in ${example}` });
  }
  const source = findMember(context, group, parts.member);
  if (!source) throw new ConsoleError('not-found', `The group ${group.name} has no member ${parts.member}.`);
  return { source, id: parts.id };
}

/** The source that holds a message of a source or of a group. */
export function locateMessage(context: Context, name: string, address: MessageAddress): LocatedMessage {
  const named = requireSourceOrGroup(context, name);
  if (!isGroup(named)) return { source: named, address, shownId: (id) => id };
  const { source, id } = locateInGroup(context, named, address.id);
  return { source, address: { ...address, id }, shownId: (one) => joinMemberId(memberOf(source), one) };
}
