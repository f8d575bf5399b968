// A hold protects a table, whichever source names it. So the store knows where each source's rows are.
import { setTimeout } from 'node:timers/promises';
import { eq, isNull, or, sql } from 'drizzle-orm';
import { minute, second } from '@/contract/duration';
import type { Place } from '@/contract/place';
import { keyedHash } from '@/core/audit/chain';
import type { Context } from '@/core/context';
import { connectionHashOf } from '@/core/sources/binding';
import type { Source } from '@/core/sources/source';
import { holds } from '@/db/schema/retention';
import { sources } from '@/db/schema/sources';
import { holdColumnsOf, unknownColumns } from './hold-columns';
import { eachMember } from '@/core/sources/each-member';
import { findGroup } from '@/core/sources/groups';

/** What a server has not said is taken to match: a hold errs on the side of keeping. */
export function mayShareRows(a: Place, b: Place): boolean {
  const isSameSystem = a.system === null || b.system === null || a.system === b.system;
  const isSameDatabase = a.connectionHash === b.connectionHash || (isSameSystem && a.database === b.database);
  const covers = ({ tables }: Place, other: Place): boolean =>
    tables.length === 0 ||
    tables.some((table) => other.tables.includes(table) || other.parents.includes(table));
  return isSameDatabase && (covers(a, b) || covers(b, a));
}

/** The stored place, unless the source has another address since. Then only what its URL says. */
export function knownPlace(context: Context, source: Source, stored: Place | null | undefined): Place {
  const connectionHash = connectionHashOf(context, source);
  if (stored?.connectionHash === connectionHash) return stored;
  return { connectionHash, system: null, database: source.outbox.address.database, tables: [], parents: [] };
}

/** Gives this place to the source's holds that lack one: those placed while it was down, or by the first release. */
async function completeHolds(context: Context, source: Source, place: Place): Promise<void> {
  const { store, secret } = context;
  const incomplete = await store
    .select()
    .from(holds)
    .where(or(isNull(holds.place), sql`${holds.place} -> 'tables' = '[]'`));
  for (const hold of incomplete) {
    const wasAsNow = (name: 'url' | 'table' | 'columns'): boolean =>
      hold.releasedSettings?.[name] === keyedHash(secret, 'setting', source.settings[name]);
    const isOwn = hold.sourceId === source.id;
    const belongsHere = hold.place
      ? isOwn && hold.place.connectionHash === place.connectionHash
      : isOwn || (wasAsNow('url') && wasAsNow('table'));
    if (!belongsHere) continue;
    const columns =
      hold.columns ??
      (isOwn || wasAsNow('columns') ? holdColumnsOf(context, source.settings) : unknownColumns);
    await store.update(holds).set({ place, columns }).where(eq(holds.id, hold.id));
  }
}

async function readPlace(context: Context, source: Source): Promise<void> {
  const place = {
    ...(await source.outbox.holds.identify()),
    connectionHash: connectionHashOf(context, source),
  };
  await context.store.update(sources).set({ place }).where(eq(sources.id, source.id));
  await completeHolds(context, source, place);
}

const readings = new WeakMap<Source, { done: Promise<void>; until: number }>();

/** Stores the source's place, unless this process has just done so. Call it outside a store transaction. */
export function locateSource(context: Context, source: Source): Promise<void> {
  const last = readings.get(source);
  if (last && last.until > Date.now()) return last.done;
  const done = readPlace(context, source);
  readings.set(source, { done, until: Date.now() + minute });
  done.catch(() => readings.delete(source));
  return done;
}

/** Locates those of the sources that answer soon. The others keep the place that was last stored. */
export async function locateSources(context: Context, wanted: Iterable<Source>): Promise<void> {
  const all = eachMember([...wanted], (source) => locateSource(context, source).catch(() => undefined));
  await Promise.race([all, setTimeout(2 * second, undefined, { ref: false })]);
}

/** Before holds are shown or archives expire. Without holds, places do not matter. */
export async function locateForHolds(context: Context): Promise<void> {
  if ((await context.store.$count(holds)) > 0) await locateSources(context, context.sources.values());
}

/** Before a purge reads its holds. It fails unless the purge's own table is known. */
export async function locateForPurge(context: Context, source: Source): Promise<void> {
  const placed = await context.store.select({ sourceId: holds.sourceId, place: holds.place }).from(holds);
  const own = [source.id, context.groups.get(source.group ?? '')?.id];
  const foreign = placed.filter(({ sourceId }) => !own.includes(sourceId));
  if (foreign.length === 0) return;
  await locateSource(context, source);
  // The tables of a group's hold are those of its members, which are located every minute.
  if (foreign.some(({ sourceId, place }) => !place?.tables.length && !findGroup(context, sourceId)))
    await locateSources(context, context.sources.values());
}
