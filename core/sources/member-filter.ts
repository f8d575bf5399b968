import { mayBeMember } from '@/contract/config/members';
import { splitMemberId } from '@/contract/member-id';
import type { RowCondition, RowQuery } from '@/outbox/row-query';
import type { Group, Source } from './source';

/** What an id that was given for the group is in one member. Undefined if it is another member's. */
export function idInMember({ settings }: Group, source: Source, id: string): string | undefined {
  const parts = splitMemberId(id);
  if (!parts || !settings.members || !mayBeMember(settings.members, parts.member)) return id;
  return parts.member === source.member ? parts.id : undefined;
}

/** A group's query for one member. In its filter an id may start with a member; without one it is a key in any. */
export function queryInMember(group: Group, source: Source, query: RowQuery): RowQuery {
  function inMember(condition: RowCondition): RowCondition {
    if ('conditions' in condition) return { ...condition, conditions: condition.conditions.map(inMember) };
    if (condition.kind === 'not') return { ...condition, condition: inMember(condition.condition) };
    if (condition.kind !== 'id') return condition;
    const value = idInMember(group, source, condition.value);
    return value === undefined ? { kind: 'or', conditions: [] } : { kind: 'id', value };
  }
  const { filter } = query;
  return filter ? { ...query, filter: { ...filter, condition: inMember(filter.condition) } } : query;
}
