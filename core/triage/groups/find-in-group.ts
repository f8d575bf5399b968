import type { FoundMessages } from '@/contract/api/messages';
import { limits } from '@/contract/limits';
import { describeUnfinished, memberNames } from '@/contract/member-names';
import type { Context } from '@/core/context';
import { eachMember, errorOfMembers, memberOf, unfinishedOf } from '@/core/sources/each-member';
import { idInMember } from '@/core/sources/member-filter';
import type { Group, Source } from '@/core/sources/source';
import { guessGuard } from '@/core/triage/find/guess-guard';
import { findInContents } from '@/core/triage/find/in-contents';
import { findInIds } from '@/core/triage/find/in-ids';
import { searchPlanOf } from '@/core/triage/find/search-plan';
import { decodeCursor, firstCursor } from '@/outbox/cursor';
import { decodeGroupCursor, encodeGroupCursor } from './group-cursor';
import { inGroup } from './member-ids';

type Answer = { source: Source; value: FoundMessages };

/** A sentence that holds for every member is said once, and any other with its members. */
function notSearchedIn(answers: Answer[]): string[] {
  return [...new Set(answers.flatMap(({ value }) => value.notSearched))].map((sentence) => {
    const members = answers
      .filter(({ value }) => value.notSearched.includes(sentence))
      .map(({ source }) => memberOf(source));
    return members.length === answers.length ? sentence : `${memberNames(members)}: ${sentence}`;
  });
}

/** All members share one `searchTimeout`. The cursor goes on with those that it did not last for. */
export async function findInGroup(
  context: Context,
  group: Group,
  input: { find: string; in: 'ids' | 'contents'; cursor?: string },
): Promise<FoundMessages> {
  const { settings } = group;
  const deadline = performance.now() + settings.searchTimeout;
  const plan = searchPlanOf(settings, input.find);
  // One guard for all, since a secret may be spread over many members with a few rows in each.
  const guard = guessGuard(plan.wanted);
  const starts = await decodeGroupCursor(context, group, input.cursor, firstCursor(true));
  const cursors = new Map(starts.map(({ source, cursor }) => [source, cursor]));
  let found = 0;

  async function search(source: Source): Promise<FoundMessages> {
    const keyOf = (id: string): string | undefined => idInMember(source.settings, id);
    const result = await (input.in === 'ids'
      ? findInIds(source, plan, keyOf)
      : findInContents(source, plan, cursors.get(source) ?? firstCursor(true), { deadline, guard }));
    found += result.items.length + Number(result.more);
    return result;
  }

  const { answers, failures, skipped } = await eachMember([...cursors.keys()], search, {
    goesOn: () => found <= limits.matchesListed && performance.now() < deadline,
    longestMs: settings.searchTimeout,
  });
  if (answers.length === 0 && failures.length > 0 && !input.cursor) throw errorOfMembers(failures);

  const more = found > limits.matchesListed;
  const open = [
    ...starts.filter(({ source }) => skipped.includes(source)),
    ...answers.flatMap(({ source, value }) =>
      value.nextCursor ? [{ source, cursor: decodeCursor(value.nextCursor) }] : [],
    ),
  ];
  const goesOn = !more && open.length > 0;
  return {
    items: answers
      .flatMap(({ source, value }) => value.items.map((item) => inGroup(source, item)))
      .slice(0, limits.matchesListed),
    more,
    nextCursor: goesOn ? await encodeGroupCursor(context, open) : null,
    notSearched: [...notSearchedIn(answers), ...unfinishedOf(group, failures, []).map(describeUnfinished)],
    unfinished: unfinishedOf(group, failures, goesOn ? open.map(({ source }) => source) : []),
  };
}
