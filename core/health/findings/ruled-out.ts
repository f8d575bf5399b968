import { second } from '@/contract/duration';
import type { Figure } from '@/contract/figure';
import { type Requirement, whyNotMapped } from '@/core/health/requirements';
import { answered, type Point, type SamplerState } from '@/core/health/sampler/state';
import { conditions } from '@/core/health/sampler/track-changes';
import { changeOver } from '@/core/health/sampler/trends';
import type { Answers, ProbeName } from '@/outbox/health-answers';
import type { Facts } from './facts';
import { freeWaitMs } from './flow-rules';
import { whyAgesAreOpen } from './gap';
import { isUntouchedReplay } from './replayed-rows';
import { hasFailed, oldRows } from './undelivered-rows';
import { restingSlot } from './undelivered-rules';

type Check = (facts: Facts) => boolean;

/** A probe's answer, unless it is missing or comes from a bounded read. */
function wholeAnswer<Name extends ProbeName>(state: SamplerState, name: Name): Answers[Name] | undefined {
  const reading = answered(state, name);
  return reading?.partial ? undefined : reading?.answer;
}

const isBelow = ({ value, quality }: Figure, limit: number): boolean =>
  quality === 'exact' && value !== null && value < limit;

/** A mapping that lacks what a finding needs will never raise it again. */
const lacks = ({ settings }: Facts, ...needs: Requirement[]): boolean => !!whyNotMapped(settings, needs);

const spansWindow = ({ settings }: Facts, points: Point[]): boolean =>
  (changeOver(points)?.seconds ?? 0) * second >= settings.sampling.window;

/** It was there at the sampler's first reading, and the server does not say since when. */
const isOfUnknownAge = ({ state }: Facts, condition: string, seconds: number | null): boolean =>
  seconds === null && state.firstSeen[condition] === state.startedAt;

const isDueUnder = (facts: Facts, limitMs: number): boolean =>
  lacks(facts, 'pending') || isBelow(facts.headline.dueAgeSeconds, Math.max(limitMs, 1) / second);

const noLockBlocks: Check = (facts) => {
  const { state, headline } = facts;
  const locks = wholeAnswer(state, 'activity')?.locks;
  if (!locks) return false;
  const holders = locks.filter(({ waits }) => !waits);
  if (holders.some((holder) => isOfUnknownAge(facts, conditions.lock(holder), holder.seconds))) return false;
  return holders.length === 0 || headline.dueAgeSeconds.value !== null || lacks(facts, 'pending');
};

const relayWorks: Check = (facts) => {
  const { state, settings, headline } = facts;
  const { stoppedAfter } = settings.thresholds;
  if (headline.wal) return headline.wal.slots.length > 0 && headline.wal.slots.every(({ active }) => active);
  const ages = answered(state, 'ages');
  if (!ages) return lacks(facts, 'pending');
  if (state.movedAt !== undefined && ages.at - state.movedAt < stoppedAfter) return true;
  return headline.dueAgeSeconds.quality === 'exact' && freeWaitMs(facts, ages.at) < Math.max(stoppedAfter, 1);
};

const noRetryStorm: Check = (facts) => {
  const { state, settings, figures } = facts;
  const { retryingRows } = settings.thresholds;
  if (lacks(facts, 'pending', 'attempts')) return true;
  if (isBelow(figures.pending, retryingRows) || isBelow(figures.retrying, retryingRows)) return true;
  // Many retrying rows are weighed against the deliveries, whose rate may take a trend.
  const hasRate = figures.outPerSecond.value !== null || spansWindow(facts, state.trends.backlog);
  return figures.retrying.quality === 'exact' && hasRate;
};

const noRowsDie: Check = (facts) => {
  const { dead } = facts.headline;
  if (lacks(facts, 'dead') || isBelow(dead, facts.settings.thresholds.newDeadRows)) return true;
  return dead.quality === 'exact' && spansWindow(facts, facts.state.trends.dead);
};

const noClaimIsStuck: Check = (facts) => {
  const { claimed, followedSince = 0 } = facts.state;
  const ages = wholeAnswer(facts.state, 'ages');
  if (!ages) return lacks(facts, 'pending');
  // Without a lease, a claim that was there at the first reading may be of any age.
  return ages.lapsedCount !== null || claimed.every(({ seenAt }) => seenAt > followedSince);
};

const noAggregateIsBlocked: Check = (facts) =>
  lacks(facts, 'pending', 'aggregate') ||
  isDueUnder(facts, facts.settings.thresholds.blockedAfter) ||
  (!!wholeAnswer(facts.state, 'aggregates') && facts.headline.dueAgeSeconds.quality === 'exact');

const hasCaughtUp: Check = (facts) =>
  !!facts.headline.wal ||
  isBelow(facts.headline.backlog, 1) ||
  isDueUnder(facts, facts.settings.thresholds.behindAfter);

const hasBacklogTrend: Check = (facts) =>
  facts.headline.backlog.quality === 'exact' && spansWindow(facts, facts.state.trends.backlog);

const keepsUp: Check = (facts) => {
  const growth = changeOver(facts.state.trends.backlog)?.rows ?? 0;
  if (hasCaughtUp(facts) || facts.raised.has('draining')) return true;
  return hasBacklogTrend(facts) && growth < facts.settings.thresholds.trendRows && relayWorks(facts);
};

const vacuumKeepsUp: Check = (facts) => {
  const activity = wholeAnswer(facts.state, 'activity');
  if (!activity) return false;
  const { tuples, horizon } = activity;
  if (!tuples || tuples.dead < Math.max(facts.settings.thresholds.deadTuples, 1)) return true;
  if (facts.state.firstSeen[conditions.bloat] !== undefined) return false;
  return !horizon || !isOfUnknownAge(facts, conditions.horizon(horizon), horizon.seconds);
};

/** Its rule is silent where another finding stands in for it, so the rows themselves must be gone. */
const nothingIsOld: Check = (facts) =>
  facts.headline.wal
    ? !!answered(facts.state, 'activity') && oldRows(facts).length === 0 && !restingSlot(facts)
    : lacks(facts, 'pending') || (whyAgesAreOpen(facts) === undefined && oldRows(facts).length === 0);

const noRowIsPoison: Check = (facts) => {
  const head = wholeAnswer(facts.state, 'undelivered')?.head;
  return lacks(facts, 'pending') || (!!head && !head.some((row) => hasFailed(facts, row)));
};

const noRowIsLate: Check = (facts) => isDueUnder(facts, facts.settings.thresholds.overdueAfter);

const noReplayWaits: Check = (facts) =>
  lacks(facts, 'pending') ||
  (!!wholeAnswer(facts.state, 'ages') && !facts.state.due.some((row) => isUntouchedReplay(facts, row)));

/** For each finding of the sampler: whether the readings would have shown it, if it were there. */
const checks: Record<string, Check> = {
  unreachable: () => true,
  'lock-blocked': noLockBlocks,
  'relay-stopped': relayWorks,
  'slot-lagging': ({ state }) => !!answered(state, 'activity'),
  'retry-storm': noRetryStorm,
  'dead-growing': noRowsDie,
  'stuck-in-flight': noClaimIsStuck,
  'blocked-aggregate': noAggregateIsBlocked,
  draining: (facts) => hasCaughtUp(facts) || hasBacklogTrend(facts),
  'falling-behind': keepsUp,
  overdue: noRowIsLate,
  undelivered: nothingIsOld,
  'poison-row': noRowIsPoison,
  'passed-over': noRowIsLate,
  'attempts-pile-up': noRowIsLate,
  'replay-ignored': noReplayWaits,
  'no-state': ({ state }) => !!answered(state, 'walk') && state.walk.wasClear,
  'times-from-1970': ({ state }) => !!answered(state, 'walk') && state.walk.lastMisdated?.count === 0,
  'table-bloated': ({ state, raised }) => !!answered(state, 'storage') && !raised.has('vacuum-behind'),
  // A first round may put off the probes that would fail.
  'mis-mapped': ({ state, at, raised }) => !raised.has('unreachable') && at > (state.startedAt ?? at),
  'vacuum-behind': vacuumKeepsUp,
  'partitions-running-out': ({ state }) => !!answered(state, 'storage'),
  'table-growing': ({ state }) => !!answered(state, 'storage'),
};

export const isSamplersFinding = (code: string): boolean => Object.hasOwn(checks, code);

/**
 * The findings that the readings show to be absent. One that is neither raised nor ruled out is unknown: its probe
 * was locked out or timed out, its trend is too short, or a worse finding stands in for it.
 */
export function ruledOutFindings(facts: Facts): string[] {
  if (facts.state.failure) return [];
  return Object.entries(checks).flatMap(([code, check]) =>
    !facts.raised.has(code) && check(facts) ? [code] : [],
  );
}
