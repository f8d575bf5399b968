import { second } from '@/contract/duration';
import type { Source } from '@/core/sources/source';
import type { Job } from './jobs';
import { newSchedule, type Schedule } from './schedule';
import type { SamplerState } from './state';

/** `budgeted` runs the jobs that are due, `first` the same with none put off, `everything` all of them, `quick` all that take little time, and `walk` that alone. */
export type RoundKind = 'budgeted' | 'first' | 'everything' | 'quick' | 'walk';

/** One visit of the sampler to a source. */
export interface Round {
  source: Source;
  state: SamplerState;
  at: number;
  kind: RoundKind;
  /** Adds up what the round costs the server. */
  meter?: { ms: number };
}

/** "Read now" lets each statement run this many times as long. */
const readNowFactor = 6;

export function timeoutOf({ source, kind }: Pick<Round, 'source' | 'kind'>): number {
  const { timeout } = source.settings.sampling;
  return kind === 'everything' ? Math.min(timeout * readNowFactor, 60 * second) : timeout;
}

export function scheduleOf({ state, at }: Round, job: Job): Schedule {
  return (state.schedules[job.name] ??= newSchedule(at));
}
