import { second } from '@/contract/duration';
import { answered, type FollowedRow } from '@/core/health/sampler/state';
import type { Facts } from './facts';

/** The followed rows that have been due for `stoppedAfter`. */
export function longWaiting({ state, settings, at }: Facts): FollowedRow[] {
  const readAt = answered(state, 'ages')?.at ?? at;
  return state.due.filter(({ dueAt }) => readAt - dueAt >= settings.thresholds.stoppedAfter);
}

/** More than a batch takes, and than clocks differ by. */
const toleranceMs = 30 * second;

/** The console replayed it, and it shows no try since: no later due time, and no attempts but those that the replay kept. */
export function isUntouchedReplay({ changes }: Facts, { replayedAt, dueAt, attempts }: FollowedRow): boolean {
  if (!replayedAt || dueAt - replayedAt > toleranceMs) return false;
  return !attempts || changes.resetAttemptsInReplay() !== undefined;
}

export function jobEvidence({ state: { columns } }: Facts): string[] {
  if (columns.job === null) return [];
  return [
    `The column \`${columns.job}\` suggests that a job sends each row, and that nothing polls the table.`,
  ];
}
