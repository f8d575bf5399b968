import { formatSeconds } from '@/contract/quantities';
import type { Source } from '@/core/sources/source';
import type { Glance, WaitingSummary } from '@/outbox/health';
import type { Answers, WaitingRow } from '@/outbox/health-answers';
import { answered, type SamplerState } from './state';
import { trackChanges } from './track-changes';

const longestWaiting = (rows: WaitingSummary | null): WaitingRow[] =>
  rows?.longestDueSeconds == null ? [] : [{ id: null, waitSeconds: rows.longestDueSeconds, attempts: null }];

function oldestOf({ pending, inFlight }: Glance): number | null {
  const ages = [pending, inFlight].flatMap((rows) => rows?.oldestSeconds ?? []);
  return ages.length > 0 ? Math.max(...ages) : null;
}

/** What follows from there being no row that is old, undated or has failed. */
function calmAnswers(state: SamplerState, glance: Glance, pending: WaitingSummary): Partial<Answers> {
  const { inFlight } = glance;
  const hasBacklog = pending.count - (pending.scheduled ?? 0) + (inFlight?.count ?? 0) > 0;
  return {
    ages: {
      hasBacklog,
      oldestSeconds: oldestOf(glance),
      due: longestWaiting(pending),
      claimed: longestWaiting(inFlight),
      lapsedCount: inFlight?.hasLeases ? 0 : null,
      lapsed: [],
    },
    undelivered: { head: [], old: [], undated: [], watched: [] },
    ...(state.readings.retries && { retries: { count: 0, mostAttempts: null, sample: [], watched: [] } }),
    ...(!hasBacklog && { breakdown: { total: 0, types: [], ages: [] } }),
  };
}

/** The last full reading saw no long wait. It must not go on speaking for rows that have since grown old. */
function withdrawYoungAges(state: SamplerState, { settings }: Source, glance: Glance, at: number): void {
  const limit = settings.thresholds.stoppedAfter / 1000;
  const ages = answered(state, 'ages')?.answer;
  const oldest = oldestOf(glance);
  if (!ages) return;
  const isOutdated =
    oldest === null ? !ages.hasBacklog : oldest >= limit && (ages.oldestSeconds ?? 0) < limit;
  const rows =
    oldest === null ? 'Rows are waiting' : `The oldest is ${formatSeconds(Math.round(oldest))} old`;
  const reason = `${rows}, and the member's turn for a full reading has not come yet.`;
  if (isOutdated) state.readings.ages = { at, reason, failed: false };
}

/** Brings a member's state up to date with a glance. Returns whether the member needs a full reading. */
export async function recordGlance(
  source: Source,
  state: SamplerState,
  glance: Glance,
  at: number,
): Promise<boolean> {
  const { pending, inFlight, dead, deliveries, arrivals } = glance;
  const before = { ...state, readings: { ...state.readings } };
  const isCalm = pending?.isCalm !== false && inFlight?.isCalm !== false;
  const answers: Partial<Answers> = {
    ...(pending && {
      backlog: { pending: pending.count, inFlight: inFlight?.count ?? null, scheduled: pending.scheduled },
    }),
    ...(dead && { dead }),
    ...(deliveries && { deliveries }),
    ...(arrivals && { arrivals }),
    ...(pending && isCalm && calmAnswers(state, glance, pending)),
  };
  for (const [name, answer] of Object.entries(answers))
    Object.assign(state.readings, { [name]: { at, answer, partial: false } });
  // A glance names no rows, so it cannot tell whether those of the last full reading have moved.
  if (answers.ages) Object.assign(state, { due: [], claimed: [] });
  else withdrawYoungAges(state, source, glance, at);
  await trackChanges(state, before, at, source.settings, async () => new Map());
  return !isCalm || (dead !== null && dead.count !== answered(before, 'dead')?.answer.count);
}
