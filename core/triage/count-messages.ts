import { messageEndpoints } from '@/contract/api/messages';
import { type Figure, unknownFigure } from '@/contract/figure';
import { describeUnfinished } from '@/contract/member-names';
import { defineAction } from '@/core/action';
import { eachMember, errorOfMembers, unfinishedOf, until } from '@/core/sources/each-member';
import { requireSourceOrGroup } from '@/core/sources/groups';
import { queryInMember } from '@/core/sources/member-filter';
import { type Group, isGroup, type Source } from '@/core/sources/source';
import type { RowQuery } from '@/outbox/row-query';
import { unlessTimedOut } from '@/outbox/source-error';
import { likeliestFirst } from './groups/likeliest-first';
import { checkSelection, statementMsOf } from './selection/selection';

/** The first count stops at this many rows. It serves as a lower bound if the full count then runs out of time. */
const quickCount = 10_000;

async function countIn({ settings, outbox }: Source, query: RowQuery): Promise<Figure> {
  const count = (most?: number): Promise<number | undefined> =>
    unlessTimedOut(outbox.messages.count(query, { most, timeoutMs: statementMsOf(settings) }));
  const reason = 'Counting them all takes too long.';

  const quick = await count(quickCount);
  if (quick === undefined) return unknownFigure(reason);
  const whole = quick < quickCount ? quick : await count();
  return whole === undefined
    ? { value: quick, quality: 'atLeast', reason }
    : { value: whole, quality: 'exact' };
}

async function countInGroup(group: Group, query: RowQuery): Promise<Figure> {
  const statementMs = statementMsOf(group.settings);
  const { answers, failures, skipped } = await eachMember(
    group.members,
    (source) => countIn(source, queryInMember(source, query)),
    { goesOn: until(group.settings.searchTimeout - statementMs), longestMs: 2 * statementMs },
  );
  if (answers.length === 0 && failures.length > 0) throw errorOfMembers(failures);
  const slow = answers.filter(({ value }) => value.quality !== 'exact').map(({ source }) => source);
  const reason = unfinishedOf(group, failures, [...slow, ...skipped])
    .map(describeUnfinished)
    .join(' ');
  const counts = answers.flatMap(({ value }) => value.value ?? []);
  if (counts.length === 0) return unknownFigure(reason);
  const value = counts.reduce((sum, count) => sum + count);
  return reason ? { value, quality: 'atLeast', reason } : { value, quality: 'exact' };
}

export const countMessages = defineAction(
  messageEndpoints.countMessages,
  async (context, { name, ...selection }) => {
    const source = requireSourceOrGroup(context, name);
    const { query } = checkSelection(source.settings, selection);
    const at = context.now().toISOString();
    const figure = await (isGroup(source)
      ? countInGroup(await likeliestFirst(context, source, query.state), query)
      : countIn(source, query));
    return figure.value === null ? figure : { ...figure, at };
  },
);
