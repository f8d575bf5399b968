import { eq } from 'drizzle-orm';
import type { Context } from '@/core/context';
import type { Source } from '@/core/sources/source';
import { readRequests } from '@/db/schema/health';
import type { SourceId } from '@/db/schema/sources';
import { replayTimesOf } from './replay-times';
import type { RoundKind } from './round';
import { sample } from './sample';
import type { SamplerState } from './state';
import { loadSamplerStates, storeReadings } from './store-reading';

/** What one lease covers: a source, or a group's members on one server. */
export const samplerLeaseOf = ({ id, group, outbox }: Source): string =>
  group === undefined ? `sampler:${id}` : `sampler:${group} ${outbox.address.server}`;

/** What the sampler of one lease works with. It is made anew when the lease comes back from another replica. */
export interface Post {
  context: Context;
  /** It fires when the lease is lost, the sources are gone or the process stops. */
  signal: AbortSignal;
  watches(): Watch[];
  /** Sources that somebody wants read now. */
  requested: Set<SourceId>;
}

/** What a replica knows of a source while it samples it. Times are by the console's clock. */
export interface Watch {
  source: Source;
  /** Absent until it has been loaded from the store. */
  state?: SamplerState;
  /** When its last full reading began, and when any reading of it was last stored. */
  readAt: number;
  storedAt: number;
  /** A reading of it is under way. */
  isBusy: boolean;
  /** Since its last full reading, a glance has failed or found something. */
  isTroubled: boolean;
  /** The last glance could not reach its database. */
  isCutOff: boolean;
  /** What its last glance cost the server. */
  glanceMs: number;
  /** Until then its statements rest as those of a costly source do. */
  costlyUntil: number;
}

export const newWatch = (source: Source): Watch => ({
  source,
  readAt: 0,
  storedAt: 0,
  isBusy: false,
  isTroubled: false,
  isCutOff: false,
  glanceMs: 0,
  costlyUntil: 0,
});

export async function loadStates(context: Context, watches: Watch[]): Promise<void> {
  const lacking = watches.filter(({ state }) => !state);
  const sources = lacking.map(({ source }) => source);
  const states = lacking.length > 0 ? await loadSamplerStates(context, sources) : [];
  lacking.forEach((watch, index) => (watch.state = states[index]));
}

/** A source that a reload has changed or removed fails for that alone, which says nothing of its database. */
export async function storeWatched({ context, signal }: Post, watches: Watch[], at: number): Promise<void> {
  const readings = watches.flatMap(({ source, state }) =>
    state && context.sources.get(source.name) === source ? [{ source, state }] : [],
  );
  for (const watch of watches) watch.storedAt = at;
  if (readings.length > 0 && !signal.aborted) await storeReadings(context, readings, new Date(at));
}

/** Whether this replica has got the request, which another may have taken. */
export async function takeRequest({ context, requested }: Post, { id }: Source): Promise<boolean> {
  if (!requested.delete(id)) return false;
  return (
    (await context.store.delete(readRequests).where(eq(readRequests.sourceId, id)).returning()).length > 0
  );
}

/** Takes and stores one full reading. Returns what it cost the server, in milliseconds. */
export async function readInFull(post: Post, watch: Watch, kind: RoundKind, budget: number): Promise<number> {
  const { context } = post;
  const { source } = watch;
  await loadStates(context, [watch]);
  const at = (watch.readAt = context.now().getTime());
  const settings = { ...source.settings, sampling: { ...source.settings.sampling, budget } };
  const meter = { ms: 0 };
  const options = { at, kind, meter, replayTimes: replayTimesOf(context, source) };
  watch.state = await sample({ ...source, settings }, watch.state as SamplerState, options);
  await storeWatched(post, [watch], at);
  return meter.ms;
}
