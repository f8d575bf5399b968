import type { MessagePage } from '@/contract/api/messages';
import type { MessageSummary } from '@/contract/message';
import type { Context } from '@/core/context';
import {
  eachMember,
  errorOfMembers,
  type MemberFailure,
  unfinishedOf,
  until,
} from '@/core/sources/each-member';
import { idInMember, queryInMember } from '@/core/sources/member-filter';
import type { Group, Source } from '@/core/sources/source';
import { maskedSummary } from '@/core/triage/message/summary';
import { findById } from '@/core/triage/selection/find-by-id';
import { type Selection, statementMsOf } from '@/core/triage/selection/selection';
import { firstCursor } from '@/outbox/cursor';
import { decodeGroupCursor, encodeGroupCursor } from './group-cursor';
import { inGroup } from './member-ids';
import { byHead, lookAhead, type MemberList, readStretch, takeRow } from './member-list';

interface PageWanted {
  selection: Selection;
  q?: string;
  cursor?: string;
  limit: number;
  descending: boolean;
}

/** Rows that one round reads ahead in all members together, most of which the page will not need. */
const rowsPerRound = 1000;
const mostElsewhere = 50;
/** Of the time, for finding each member's first row. The rest is for filling the page from those that have one. */
const shareForHeads = 0.7;

/** Merges the members' own lists by creation time. One that fails or is slow is named, and its rows come on a later page. */
export async function listGroup(context: Context, group: Group, wanted: PageWanted): Promise<MessagePage> {
  const { selection, q, limit } = wanted;
  const { searchTimeout } = group.settings;
  const deadline = performance.now() + searchTimeout;
  const hasTimeForHeads = until(searchTimeout * shareForHeads);
  const at = context.now().toISOString();
  const lists = new Map<Source, MemberList>(
    (await decodeGroupCursor(context, group, wanted.cursor, firstCursor(wanted.descending))).map((list) => [
      list.source,
      list,
    ]),
  );
  const failures: MemberFailure[] = [];
  const failed = new Set<Source>();
  const answered = new Set<Source>();
  const withId: MessageSummary[] = [];
  const items: MessageSummary[] = [];
  let orderedBy: MessagePage['orderedBy'] | undefined;

  async function lookUpId(source: Source): Promise<MessageSummary[]> {
    if (!q || wanted.cursor || answered.has(source)) return [];
    const rows = await findById(source, q, (id) => idInMember(source.settings, id));
    return rows.map((row) => inGroup(source, maskedSummary(source.settings, row)));
  }

  async function read(some: MemberList[], goesOn: () => boolean): Promise<void> {
    const most = Math.min(limit + 1 - items.length, Math.max(Math.ceil(rowsPerRound / some.length), 2));
    const round = await eachMember(
      some.map(({ source }) => source),
      async (source) => {
        const inMember = { ...selection, query: queryInMember(source, selection.query) };
        const found = await lookUpId(source);
        return {
          found,
          stretch: await readStretch(source, inMember, (lists.get(source) as MemberList).cursor, most),
        };
      },
      { goesOn, longestMs: statementMsOf(group.settings) * (q && !wanted.cursor ? 2 : 1) },
    );
    for (const { source, value } of round.answers) {
      const list = lists.get(source) as MemberList;
      lookAhead(list, value.stretch);
      withId.push(...value.found);
      answered.add(source);
      // To the back of the queue, so that a slow member does not take every page's time.
      lists.delete(source);
      lists.set(source, list);
    }
    failures.push(...round.failures);
    for (const { source } of round.failures) failed.add(source);
  }

  const open = (): MemberList[] =>
    [...lists.values()].filter(({ source, isFinished }) => !isFinished && !failed.has(source));
  const headless = (): MemberList[] => open().filter(({ head }) => head === undefined);

  while (headless().length > 0 && hasTimeForHeads()) await read(headless(), hasTimeForHeads);

  const hasTime = until(Math.max(deadline - performance.now(), searchTimeout * (1 - shareForHeads)));

  // A member that has no further row is only found out by reading it, so the page's last row is looked past.
  for (let queue = open().filter(({ head }) => head !== undefined); queue[0];) {
    queue = queue.filter(({ source, isFinished }) => !isFinished && !failed.has(source)).sort(byHead);
    const [first] = queue;
    if (!first || (items.length === limit && queue.some(({ ahead }) => ahead))) break;
    const row = takeRow(first);
    if (row) {
      items.push(row.summary);
      if (orderedBy !== 'key' && row.summary.createdAt !== null) orderedBy = row.cursor.order;
    } else if (hasTime())
      await read(
        queue.slice(0, limit + 1 - items.length).filter(({ ahead }) => !ahead),
        hasTime,
      );
    else break;
  }

  if (failures.length > 0 && answered.size === 0 && !wanted.cursor) throw errorOfMembers(failures);
  const left = [...lists.values()].filter(({ isFinished }) => !isFinished);
  const isCutShort = items.length < limit && open().length > 0;
  const outOfTime = isCutShort ? open().filter(({ ahead }) => !ahead) : headless();
  return {
    items,
    nextCursor: open().length > 0 ? await encodeGroupCursor(context, left) : null,
    orderedBy: orderedBy ?? (items.length > 0 ? 'key' : 'createdAt'),
    searched: isCutShort
      ? { rows: [...lists.values()].reduce((sum, { cursor }) => sum + cursor.looked, 0), upTo: null }
      : null,
    elsewhere: withId
      .filter((row) => row.state !== selection.query.state && !items.some(({ id }) => id === row.id))
      .slice(0, mostElsewhere),
    unfinished: unfinishedOf(
      group,
      failures,
      outOfTime.map(({ source }) => source),
    ),
    at,
  };
}
