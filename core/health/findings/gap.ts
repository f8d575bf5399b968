import { undeliveredAfterOf } from '@/contract/config/health';
import type { Health } from '@/contract/health';
import { whyNotMapped } from '@/core/health/requirements';
import { answered, type SamplerState } from '@/core/health/sampler/state';
import type { ProbeName } from '@/outbox/health-answers';
import { type Facts, span } from './facts';

function whyUnanswered(state: SamplerState, name: ProbeName): string {
  const reading = state.readings[name];
  if (!reading) return 'They have not been read yet.';
  return 'reason' in reading ? reading.reason : 'Reading all of them takes too long.';
}

/** Why the readings do not show that every waiting row is younger than `undeliveredAfter`. */
export function whyAgesAreOpen({ state, settings, at }: Facts): string | undefined {
  const limitMs = undeliveredAfterOf(settings.thresholds);
  const ages = answered(state, 'ages');
  if (ages?.partial === false && !ages.answer.hasBacklog) return undefined;
  const unknown = 'It is not known how long rows have waited.';
  if (!ages || ages.partial) return `${unknown} ${whyUnanswered(state, 'ages')}`;
  const reading = answered(state, 'undelivered');
  if (!reading || reading.partial) return `${unknown} ${whyUnanswered(state, 'undelivered')}`;
  if (at - reading.at > limitMs) return `${unknown} They were last read ${span(at - reading.at)} ago.`;

  const isLately = (time: number | null): boolean => time !== null && reading.at - time < limitMs;
  const areNew =
    isLately(state.undatedListedAt) &&
    state.undelivered.every((row) => row.isDated || isLately(row.absentAt));
  if (areNew) return undefined;
  return `${unknown} ${whyNotMapped(settings, ['pending', 'createdAt']) ?? 'Some have no creation time, or one in the future.'}`;
}

/** What could hide an undelivered row from every finding. */
export function gapOf(facts: Facts): Health['gap'] {
  const { state, settings, headline } = facts;
  if (state.failure) return undefined;
  const hasPending = settings.states.pending !== undefined;
  const searchesStates = hasPending && !headline.wal;
  const reason = [
    hasPending && whyAgesAreOpen(facts),
    settings.states.dead !== undefined &&
      headline.dead.quality !== 'exact' &&
      `It is not known how many rows are dead. ${whyUnanswered(state, 'dead')}`,
    searchesStates &&
      !answered(state, 'walk') &&
      `It is not known whether each row is in a state. ${whyUnanswered(state, 'walk')}`,
  ].find(Boolean);
  if (reason) return { reason, isMinor: false };
  if (!searchesStates || state.walk.wasClear || facts.raised.has('no-state')) return undefined;
  if (answered(state, 'walk')?.answer.skipTo)
    return { reason: 'Some of the newest rows are in no state.', isMinor: false };
  return { reason: 'Only a part of the table has been searched for rows in no state.', isMinor: true };
}
