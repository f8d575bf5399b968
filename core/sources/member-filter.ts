import { mayBeMember } from '@/contract/config/members';
import type { SourceSettings } from '@/contract/config/source';
import { splitMemberId } from '@/contract/member-id';
import type { RowCondition, RowFilter, RowQuery } from '@/outbox/row-query';
import type { Source } from './source';

/** What an id that was given for a group is in one member. Undefined if it is another member's. */
export function idInMember({ membership }: SourceSettings, id: string): string | undefined {
  const parts = splitMemberId(id);
  if (!parts || !membership || !mayBeMember(membership.members, parts.member)) return id;
  return parts.member === membership.member ? parts.id : undefined;
}

/** In a filter an id may start with a member; without one it is a key in any. */
export function filterInMember(settings: SourceSettings, filter: RowFilter): RowFilter {
  function inMember(condition: RowCondition): RowCondition {
    if ('conditions' in condition) return { ...condition, conditions: condition.conditions.map(inMember) };
    if (condition.kind === 'not') return { ...condition, condition: inMember(condition.condition) };
    if (condition.kind !== 'id') return condition;
    const value = idInMember(settings, condition.value);
    return value === undefined ? { kind: 'or', conditions: [] } : { kind: 'id', value };
  }
  return settings.membership ? { ...filter, condition: inMember(filter.condition) } : filter;
}

/** A group's query for one member. */
export function queryInMember({ settings }: Source, query: RowQuery): RowQuery {
  return query.filter ? { ...query, filter: filterInMember(settings, query.filter) } : query;
}
