import { isDeepStrictEqual } from 'node:util';
import { type HoldFilter, type HoldMatches, retentionEndpoints } from '@/contract/api/retention';
import { ConsoleError, invalidFields } from '@/contract/errors';
import { type Figure, unknownFigure } from '@/contract/figure';
import { defineAction } from '@/core/action';
import { keyedHash } from '@/core/audit/chain';
import type { Context } from '@/core/context';
import { readHolds, type StoredHold } from '@/core/protection/holds';
import { visibleFilter } from '@/core/protection/mask-hold';
import { locateForHolds } from '@/core/protection/places';
import { sharedReport } from '@/core/reports';
import { bindingOf } from '@/core/sources/binding';
import { isGroup, membersOf, type SourceOrGroup } from '@/core/sources/source';
import type { HeldCount } from '@/outbox/holds';
import { countHeldArchives } from './count-held-archives';
import { latestChangeOf } from './past-runs';
import { checkFilter } from './place-hold';
import { requireSourceOrGroup } from '@/core/sources/groups';
import { eachMember, until } from '@/core/sources/each-member';

const isEmpty = (filter: HoldFilter): boolean => Object.values(filter).every((part) => part === null);

function warningOf(filter: HoldFilter, count: HeldCount | undefined, archived: Figure): string | null {
  if (isEmpty(filter) || (count?.isExact && count.held > 0 && count.others === 0))
    return 'It matches every row, so no purge will delete any.';
  if (count?.held !== 0 || archived.value !== 0) return null;
  const found =
    count.isExact && archived.quality === 'exact'
      ? 'It matches no row.'
      : 'It matches none of the rows that there was time to read.';
  return `${found} An aggregate or a type must be one value, written exactly as in the rows.`;
}

/** Undefined if nothing could be read. A large group is counted for as long as there is time. */
async function countHeld(source: SourceOrGroup, filter: HoldFilter): Promise<HeldCount | undefined> {
  const members = membersOf(source);
  const { answers } = await eachMember(members, ({ outbox }) => outbox.holds.count(filter), {
    goesOn: until(source.settings.searchTimeout),
  });
  const counts = answers.map(({ value }) => value);
  if (counts.length === 0) return undefined;
  const sumOf = (name: 'held' | 'others'): number => counts.reduce((sum, count) => sum + count[name], 0);
  return {
    held: sumOf('held'),
    others: sumOf('others'),
    isExact: counts.length === members.length && counts.every(({ isExact }) => isExact),
  };
}

async function countMatches(
  context: Context,
  source: SourceOrGroup,
  filter: HoldFilter,
): Promise<HoldMatches> {
  const at = context.now().toISOString();
  const [count, archivedRows] = await Promise.all([
    countHeld(source, filter),
    countHeldArchives(context, source, filter),
  ]);
  const rows: Figure = !count
    ? unknownFigure('The source could not be read.')
    : count.isExact
      ? { value: count.held, quality: 'exact', at }
      : {
          value: count.held,
          quality: 'atLeast',
          at,
          reason: isGroup(source)
            ? 'Not every member could be read in time.'
            : 'Reading the whole table would take too long.',
        };
  return { rows, archivedRows, warning: warningOf(filter, count, archivedRows) };
}

async function findHold(context: Context, source: SourceOrGroup, id: string): Promise<StoredHold> {
  await locateForHolds(context);
  const hold = (await readHolds(context, source.id)).find((one) => one.id === id.toLowerCase());
  if (!hold) throw new ConsoleError('not-found', `The source ${source.name} has no hold ${id}.`);
  return hold;
}

export const getHoldMatches = defineAction(
  retentionEndpoints.getHoldMatches,
  async (context, { name, hold: id, aggregate = null, type = null, from = null, to = null }) => {
    const source = requireSourceOrGroup(context, name);
    const asked = { aggregate, type, from, to };
    if (id && !isEmpty(asked))
      throw invalidFields({ path: 'hold', problem: 'give a hold or a filter, not both.' });
    checkFilter(source, asked);
    const hold = id
      ? await findHold(context, source, id)
      : { placedIn: name, placedFilter: asked, filter: asked };
    if (!isDeepStrictEqual(visibleFilter(context, name, hold), hold.placedFilter)) {
      // A count would tell whether a guess at a masked value is right.
      const hidden = unknownFigure('The value is masked, and your role may not reveal it.');
      return { rows: hidden, archivedRows: hidden, warning: null };
    }
    const { mapping } = bindingOf(context, source.settings);
    const report = keyedHash(
      context.secret,
      source.id,
      mapping,
      hold.filter,
      await latestChangeOf(context, source),
    );
    // A group also shows the holds of its members, each of which keeps rows in that member alone.
    const placedIn = context.sources.get(hold.placedIn);
    const counted = placedIn?.group === name ? placedIn : source;
    return sharedReport(context, `hold ${report} ${counted.id}`, () =>
      countMatches(context, counted, hold.filter),
    );
  },
);
