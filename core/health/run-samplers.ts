import { eq } from 'drizzle-orm';
import { minute, second } from '@/contract/duration';
import type { Context } from '@/core/context';
import { holdLease } from '@/core/leases';
import { repeat } from '@/core/repeat';
import type { Source } from '@/core/sources/source';
import { readRequests } from '@/db/schema/health';
import type { SourceId } from '@/db/schema/sources';
import { withPurpose } from '@/outbox/purpose';
import { pruneHistory } from './history';
import { replayTimesOf } from './sampler/replay-times';
import { sample } from './sampler/sample';
import type { SamplerState } from './sampler/state';
import { loadSamplerState, storeReading } from './sampler/store-reading';

/** Samples one source for as long as this replica holds its lease. `requested` has the sources to read now. */
async function runSampler(
  context: Context,
  source: Source,
  requested: Set<SourceId>,
  signal: AbortSignal,
): Promise<void> {
  const { id, name, settings } = source;
  const { takeoverAfter } = context.config;
  const { interval } = settings.sampling;
  const replayTimes = replayTimesOf(context, name);
  let state: SamplerState | undefined;
  let heldUntil = 0;
  let nextRoundAt = 0;

  async function renewLease(): Promise<void> {
    const until = performance.now() + takeoverAfter;
    heldUntil = (await holdLease(context, `sampler:${id}`)) ? until : 0;
  }

  async function takeRound(): Promise<void> {
    if (performance.now() >= heldUntil) {
      // Another replica samples meanwhile, so the state is loaded anew when the lease comes back.
      state = undefined;
      return;
    }
    const isRequested = requested.delete(id) && (await takeRequest(context, id));
    if (!isRequested && context.now().getTime() < nextRoundAt) return;
    const before = state ?? (await loadSamplerState(context, name));
    const at = context.now();
    nextRoundAt = at.getTime() + interval;
    const kind = isRequested ? 'everything' : 'budgeted';
    state = await withPurpose(
      'reading',
      () => sample(source, before, { at: at.getTime(), kind, replayTimes }),
      signal,
    );
    if (signal.aborted) return;
    await storeReading(context, name, state, at);
  }

  await Promise.all([
    repeat(context, takeoverAfter / 4, signal, renewLease),
    repeat(context, Math.min(interval / 2, 100), signal, takeRound),
  ]);
}

async function takeRequest({ store }: Context, id: SourceId): Promise<boolean> {
  return (await store.delete(readRequests).where(eq(readRequests.sourceId, id)).returning()).length > 0;
}

/** Each source has a loop of its own, so that one which hangs holds up no other. */
export async function runSamplers(context: Context, stopping: AbortSignal): Promise<void> {
  const requested = new Set<SourceId>();
  async function noteRequests(): Promise<void> {
    for (const { sourceId } of await context.store.select().from(readRequests)) requested.add(sourceId);
  }
  await Promise.all([
    repeat(context, second / 2, stopping, noteRequests),
    repeat(context, 5 * minute, stopping, () => pruneHistory(context)),
    ...[...context.sources.values()].map((source) =>
      // Each sampler gets its own signal, since Node warns of a leak when one has eleven listeners.
      runSampler(
        { ...context, log: context.log.child({ source: source.name }) },
        source,
        requested,
        AbortSignal.any([stopping]),
      ),
    ),
  ]);
}
