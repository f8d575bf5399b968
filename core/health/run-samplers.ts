import { minute, second } from '@/contract/duration';
import type { Context } from '@/core/context';
import { holdLeases } from '@/core/leases';
import { repeat, rest } from '@/core/repeat';
import { budgetOf } from '@/core/sources/budgets';
import type { Source } from '@/core/sources/source';
import { readRequests } from '@/db/schema/health';
import type { SourceId } from '@/db/schema/sources';
import { withPurpose } from '@/outbox/purpose';
import { pruneHistory } from './history';
import { sampleMembers } from './sampler/sample-members';
import { newWatch, type Post, readInFull, samplerLeaseOf, takeRequest, type Watch } from './sampler/watch';

/** The sampler of one lease. */
interface Running {
  watches: Watch[];
  /** What it was started for. Another value takes another sampler. */
  mode: string;
  stopping: AbortController;
  ended: Promise<unknown>;
}

/** A source, or a group's only member on its server. */
function sampleAlone(post: Post, interval: number): Promise<void> {
  const { context, signal } = post;
  return repeat(context, Math.min(interval / 2, 100), signal, async () => {
    const [watch] = post.watches();
    if (!watch) return;
    const isRequested = await takeRequest(post, watch.source);
    if (!isRequested && context.now().getTime() < watch.readAt + interval) return;
    const budget = budgetOf(context, watch.source, 'sampling');
    await readInFull(post, watch, isRequested ? 'everything' : 'budgeted', budget);
  });
}

const knownLeases = new WeakMap<Source, string>();

function sourcesByLease({ sources }: Context): Map<string, [Source, ...Source[]]> {
  const byLease = new Map<string, [Source, ...Source[]]>();
  for (const source of sources.values()) {
    const lease = knownLeases.get(source) ?? samplerLeaseOf(source);
    knownLeases.set(source, lease);
    if (!byLease.get(lease)?.push(source)) byLease.set(lease, [source]);
  }
  return byLease;
}

const modeOf = (sources: [Source, ...Source[]]): string =>
  `${sources.length > 1} ${sources[0].settings.sampling.interval}`;

/** Each lease has a loop of its own, so that a server which hangs holds up no other. */
export async function runSamplers(context: Context, stopping: AbortSignal): Promise<void> {
  const requested = new Set<SourceId>();
  const running = new Map<string, Running>();
  const leases = { asked: new Set<string>(), held: new Set<string>(), renewAt: 0, heldUntil: 0 };

  function start(lease: string, sources: [Source, ...Source[]]): void {
    const [{ name, group, settings }] = sources;
    const own = new AbortController();
    const signal = AbortSignal.any([own.signal, stopping]);
    const log = context.log.child({ source: group ?? name });
    const sampler: Running = {
      watches: sources.map(newWatch),
      mode: modeOf(sources),
      stopping: own,
      ended: Promise.resolve(),
    };
    const post = { context: { ...context, log }, signal, requested, watches: () => sampler.watches };
    const loop = sources.length > 1 ? sampleMembers : sampleAlone;
    const working = withPurpose('reading', () => loop(post, settings.sampling.interval), signal);
    sampler.ended = working.finally(() => running.delete(lease));
    running.set(lease, sampler);
  }

  /** Starts and stops samplers as leases and sources come and go. */
  function follow(): void {
    const wanted = sourcesByLease(context);
    const isHeld = (lease: string): boolean => performance.now() < leases.heldUntil && leases.held.has(lease);
    for (const [lease, sampler] of running) {
      const sources = wanted.get(lease);
      if (!sources || !isHeld(lease) || modeOf(sources) !== sampler.mode) {
        sampler.stopping.abort();
        continue;
      }
      const known = new Map(sampler.watches.map((watch) => [watch.source, watch]));
      sampler.watches = sources.map((source) => known.get(source) ?? newWatch(source));
    }
    for (const [lease, sources] of wanted) {
      if (!leases.asked.has(lease)) leases.renewAt = 0;
      if (isHeld(lease) && !running.has(lease) && !stopping.aborted) start(lease, sources);
    }
  }

  async function renewLeases(): Promise<void> {
    while (performance.now() < leases.renewAt && !stopping.aborted) await rest(50, stopping);
    if (stopping.aborted) return;
    const [now, { takeoverAfter }] = [performance.now(), context.config];
    leases.asked = new Set(sourcesByLease(context).keys());
    leases.renewAt = now + takeoverAfter / 4;
    leases.held = await holdLeases(context, [...leases.asked]);
    leases.heldUntil = now + takeoverAfter;
    follow();
  }

  async function noteRequests(): Promise<void> {
    const rows = await context.store.select().from(readRequests);
    requested.clear();
    for (const { sourceId } of rows) requested.add(sourceId);
  }

  await Promise.all([
    repeat(context, 0, stopping, renewLeases),
    // Apart from the renewal, so that samplers stop when the store hangs and the leases lapse.
    repeat(context, second / 4, stopping, async () => follow()),
    repeat(context, second / 2, stopping, noteRequests),
    repeat(context, 5 * minute, stopping, () => pruneHistory(context)),
  ]);
  await Promise.all([...running.values()].map(({ ended }) => ended));
}
