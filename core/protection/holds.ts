import { eq } from 'drizzle-orm';
import type { HoldFilter } from '@/contract/api/retention';
import { type Context, findSource } from '@/core/context';
import { lockName, lockNameShared } from '@/db/advisory-lock';
import { holds } from '@/db/schema/retention';
import { type SourceId, sources } from '@/db/schema/sources';
import { holdColumnsOf, widenFilter } from './hold-columns';
import { knownPlace, mayShareRows } from './places';

/** A hold as it applies to one source. */
export interface StoredHold extends Pick<
  typeof holds.$inferSelect,
  'id' | 'sourceId' | 'reason' | 'placedBy' | 'placedAt'
> {
  /** The name of the source in which it was placed. */
  placedIn: string;
  placedFilter: HoldFilter;
  /** What it keeps here. Wider than `placedFilter` where this source maps other columns. */
  filter: HoldFilter;
  /** Nothing is known of its table, so it applies to every source. */
  appliesEverywhere: boolean;
}

/** The holds that were placed in this source, or in any other that names one of its tables. It reads the store alone. */
export async function readHolds(context: Context, sourceId: SourceId): Promise<StoredHold[]> {
  const { store } = context;
  const all = await store
    .select({ hold: holds, owner: sources })
    .from(holds)
    .leftJoin(sources, eq(sources.id, holds.sourceId))
    .orderBy(holds.placedAt, holds.id);
  if (all.length === 0) return [];
  const source = findSource(context, sourceId);
  const [stored] = await store.select({ place: sources.place }).from(sources).where(eq(sources.id, sourceId));
  const here = source ? knownPlace(context, source, stored?.place) : stored?.place;
  const columnsHere = source && holdColumnsOf(context, source.settings);

  return all.flatMap(({ hold: { place, columns, releasedSettings, filter, ...hold }, owner }) => {
    const configured = findSource(context, hold.sourceId);
    // The table on which it was placed, and the one that its source has named since.
    const places = [place, configured ? knownPlace(context, configured, owner?.place) : owner?.place].filter(
      (one) => !!one,
    );
    const isOwn = hold.sourceId === sourceId;
    const appliesEverywhere = !isOwn && places.length === 0;
    if (!isOwn && !appliesEverywhere && !(here && places.some((one) => mayShareRows(one, here)))) return [];
    const placedColumns = columns ?? (configured && holdColumnsOf(context, configured.settings));
    return {
      ...hold,
      placedIn: owner?.name ?? hold.sourceId,
      placedFilter: filter,
      filter: placedColumns && columnsHere ? widenFilter(filter, placedColumns, columnsHere) : filter,
      appliesEverywhere,
    };
  });
}

/** The holds in force, of which no new one can be placed until the transaction ends. */
export async function lockHolds(context: Context, sourceId: SourceId): Promise<StoredHold[]> {
  await lockNameShared(context.store, 'holds');
  return readHolds(context, sourceId);
}

/** Waits for every transaction that has called `lockHolds`, in any source, since a new hold may reach into another. */
export function lockForNewHold({ store }: Context): Promise<void> {
  return lockName(store, 'holds');
}
