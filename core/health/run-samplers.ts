import { once } from 'node:events';
import { eq } from 'drizzle-orm';
import { minute, second } from '@/contract/duration';
import type { Context } from '@/core/context';
import { holdLease } from '@/core/leases';
import { repeat } from '@/core/repeat';
import type { Source } from '@/core/sources/source';
import { readRequests } from '@/db/schema/health';
import type { SourceId } from '@/db/schema/sources';
import { pruneHistory } from './history';
import { replayTimesOf } from './sampler/replay-times';
import { sample } from './sampler/sample';
import type { SamplerState } from './sampler/state';
import { loadSamplerState, storeReading } from './sampler/store-reading';

/** Samples one source for as long as this replica holds its lease. `requested` has the sources to read now. */
async function runSampler(
  context: Context,
  shared: Source,
  requested: Set<SourceId>,
  signal: AbortSignal,
): Promise<void> {
  const { id, name, settings } = shared;
  const { takeoverAfter } = context.config;
  const { interval } = settings.sampling;
  const replayTimes = replayTimesOf(context, name);
  // A pool of its own, so that slow searches cannot make a healthy source look unreachable.
  const withOwnPool = (): Source => ({ ...shared, outbox: shared.server.openOutbox(settings) });
  let source = withOwnPool();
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
    state ??= await loadSamplerState(context, name);
    const at = context.now();
    nextRoundAt = at.getTime() + interval;
    const kind = isRequested ? 'everything' : 'budgeted';
    state = await sample(source, state, { at: at.getTime(), kind, replayTimes });
    if (signal.aborted) return;
    await storeReading(context, name, state, at);
    if (state.failure?.kind !== 'connection') return;
    // A connection to a frozen server may never answer again, so the next round gets a new pool.
    await source.outbox.close();
    source = withOwnPool();
  }

  const loops = [
    repeat(context, takeoverAfter / 4, signal, renewLease),
    repeat(context, Math.min(interval / 2, 100), signal, takeRound),
  ];
  // Closing the pool ends a read that hangs, so that stopping does not wait for it.
  if (!signal.aborted) await once(signal, 'abort');
  await Promise.all([...loops, source.outbox.close()]);
  // A round that began as the pool closed may have opened a new connection, which would keep the process alive.
  await source.outbox.close();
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
