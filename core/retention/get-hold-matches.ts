import { isDeepStrictEqual } from 'node:util';
import { type HoldFilter, type HoldMatches, retentionEndpoints } from '@/contract/api/retention';
import { ConsoleError, invalidFields } from '@/contract/errors';
import { type Figure, unknownFigure } from '@/contract/figure';
import { defineAction } from '@/core/action';
import { keyedHash } from '@/core/audit/chain';
import { type Context, requireSource } from '@/core/context';
import { readHolds, type StoredHold } from '@/core/protection/holds';
import { visibleFilter } from '@/core/protection/mask-hold';
import { locateForHolds } from '@/core/protection/places';
import { sharedReport } from '@/core/reports';
import { bindingOf } from '@/core/sources/binding';
import type { Source } from '@/core/sources/source';
import type { HeldCount } from '@/outbox/holds';
import { unlessSourceFails } from '@/outbox/source-error';
import { countHeldArchives } from './count-held-archives';
import { latestChangeOf } from './past-runs';
import { checkFilter } from './place-hold';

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

async function countMatches(context: Context, source: Source, filter: HoldFilter): Promise<HoldMatches> {
  const at = context.now().toISOString();
  const [count, archivedRows] = await Promise.all([
    unlessSourceFails(source.outbox.holds.count(filter)),
    countHeldArchives(context, source, filter),
  ]);
  const rows: Figure = !count
    ? unknownFigure('The source could not be read.')
    : count.isExact
      ? { value: count.held, quality: 'exact', at }
      : { value: count.held, quality: 'atLeast', at, reason: 'Reading the whole table would take too long.' };
  return { rows, archivedRows, warning: warningOf(filter, count, archivedRows) };
}

async function findHold(context: Context, source: Source, id: string): Promise<StoredHold> {
  await locateForHolds(context);
  const hold = (await readHolds(context, source.id)).find((one) => one.id === id.toLowerCase());
  if (!hold) throw new ConsoleError('not-found', `The source ${source.name} has no hold ${id}.`);
  return hold;
}

export const getHoldMatches = defineAction(
  retentionEndpoints.getHoldMatches,
  async (context, { name, hold: id, aggregate = null, type = null, from = null, to = null }) => {
    const source = requireSource(context, name);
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
    return sharedReport(context, `hold ${report}`, () => countMatches(context, source, hold.filter));
  },
);
