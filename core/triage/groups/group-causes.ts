import { limits } from '@/contract/limits';
import type { Causes, CauseSummary } from '@/contract/message';
import { eachMember, errorOfMembers, memberOf, unfinishedOf, until } from '@/core/sources/each-member';
import { queryInMember } from '@/core/sources/member-filter';
import type { Group, Source } from '@/core/sources/source';
import { causesMsOf, mostTypesListed, readCauses } from '@/core/triage/causes/read-causes';
import type { RowQuery } from '@/outbox/row-query';
import { inGroup } from './member-ids';

type Part = { source: Source; cause: CauseSummary };

const membersListed = 5;

const sumOf = (counted: { count: number }[]): number => counted.reduce((sum, { count }) => sum + count, 0);

function mergeCause(unsorted: Part[]): CauseSummary {
  const parts = unsorted.toSorted((a, b) => b.cause.count - a.cause.count);
  const causes = parts.map(({ cause }) => cause);
  const { source, cause: largest } = parts[0] as Part;
  const types = new Map<string, number>();
  for (const { type, count } of causes.flatMap((cause) => cause.types))
    types.set(type, (types.get(type) ?? 0) + count);
  return {
    ...largest,
    count: sumOf(causes),
    firstSeen: causes.flatMap(({ firstSeen }) => firstSeen ?? []).sort()[0] ?? null,
    lastSeen:
      causes
        .flatMap(({ lastSeen }) => lastSeen ?? [])
        .sort()
        .at(-1) ?? null,
    byCreation: causes.some(({ byCreation }) => byCreation),
    types: [...types]
      .sort(([, a], [, b]) => b - a)
      .slice(0, mostTypesListed)
      .map(([type, count]) => ({ type, count })),
    example: inGroup(source, largest.example),
    members: {
      count: parts.length,
      largest: parts
        .slice(0, membersListed)
        .map((part) => ({ member: memberOf(part.source), count: part.cause.count })),
    },
  };
}

export async function readGroupCauses(group: Group, query: RowQuery): Promise<Omit<Causes, 'at'>> {
  const longestMs = causesMsOf(group.settings);
  const deadline = performance.now() + longestMs;
  const { answers, failures, skipped } = await eachMember(
    group.members,
    (source) => readCauses(source, queryInMember(source, query), deadline),
    { goesOn: until(longestMs), longestMs },
  );
  if (answers.length === 0 && failures.length > 0) throw errorOfMembers(failures);

  const byCause = new Map<string, Part[]>();
  for (const { source, value } of answers)
    for (const cause of value.items) {
      if (!byCause.has(cause.id)) byCause.set(cause.id, []);
      byCause.get(cause.id)?.push({ source, cause });
    }
  const cutShort = answers.filter(({ value }) => value.quality !== 'exact').map(({ source }) => source);
  const unfinished = unfinishedOf(group, failures, [...cutShort, ...skipped]);
  // A cause that is too rare to be listed in one member may be listed for the group.
  const leftOutRare = answers.some(({ value }) => sumOf(value.items) < value.rows);
  return {
    items: [...byCause.values()]
      .map(mergeCause)
      .sort((a, b) => b.count - a.count || (a.id < b.id ? -1 : 1))
      .slice(0, limits.causesListed),
    rows: answers.reduce((sum, { value }) => sum + value.rows, 0),
    quality: unfinished.length > 0 || leftOutRare ? 'atLeast' : 'exact',
    unfinished,
  };
}
