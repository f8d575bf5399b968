import { eq } from 'drizzle-orm';
import type { HoldFilter } from '@/contract/api/retention';
import { type Context, findSource } from '@/core/context';
import { lockName, lockNameShared } from '@/db/advisory-lock';
import { holds } from '@/db/schema/retention';
import { type SourceId, sources } from '@/db/schema/sources';
import { holdColumnsOf, widenFilter } from './hold-columns';
import { knownPlace, mayShareRows } from './places';
import type { Place } from '@/contract/place';
import { findSourceOrGroup } from '@/core/sources/groups';
import { isGroup } from '@/core/sources/source';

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

/** Where the rows of a source are, or those of each member that a group has, or has had. */
async function readPlaces(context: Context, owner: typeof sources.$inferSelect | null): Promise<Place[]> {
  if (!owner) return [];
  const members = await context.store.select().from(sources).where(eq(sources.groupId, owner.id));
  return [owner, ...members].flatMap(({ id, name, place }) => {
    const configured = id === owner.id ? findSource(context, id) : context.sources.get(name);
    return (configured ? knownPlace(context, configured, place) : place) ?? [];
  });
}

/**
 * The holds that were placed in this source or its group, or in any other that names one of its tables. For a group, those
 * of its members too. It reads the store alone.
 */
export async function readHolds(context: Context, sourceId: SourceId): Promise<StoredHold[]> {
  const { store } = context;
  const all = await store
    .select({ hold: holds, owner: sources })
    .from(holds)
    .leftJoin(sources, eq(sources.id, holds.sourceId))
    .orderBy(holds.placedAt, holds.id);
  if (all.length === 0) return [];
  const [stored] = await store.select().from(sources).where(eq(sources.id, sourceId));
  const source = findSourceOrGroup(context, sourceId);
  const here = source && !isGroup(source) ? knownPlace(context, source, stored?.place) : stored?.place;

  const applying: StoredHold[] = [];
  for (const {
    hold: { place, columns, releasedSettings, filter, ...hold },
    owner,
  } of all) {
    const isOfGroup = hold.sourceId === stored?.groupId;
    const isOwn = hold.sourceId === sourceId || isOfGroup || owner?.groupId === sourceId;
    // The table on which it was placed, and those that its source has named since.
    const places = isOwn ? [] : [...(place ? [place] : []), ...(await readPlaces(context, owner))];
    const appliesEverywhere = !isOwn && places.length === 0;
    if (!isOwn && !appliesEverywhere && !(here && places.some((one) => mayShareRows(one, here)))) continue;

    const configured = findSourceOrGroup(context, hold.sourceId);
    const placedColumns = columns ?? (configured && holdColumnsOf(context, configured.settings));
    // A member's SQL can have its own schema in it, where its group's has none.
    const settingsHere =
      (isOfGroup || owner?.groupId === sourceId ? configured : undefined)?.settings ?? source?.settings;
    const columnsHere = settingsHere && holdColumnsOf(context, settingsHere);
    applying.push({
      ...hold,
      placedIn: owner?.name ?? hold.sourceId,
      placedFilter: filter,
      filter: placedColumns && columnsHere ? widenFilter(filter, placedColumns, columnsHere) : filter,
      appliesEverywhere,
    });
  }
  return applying;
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
