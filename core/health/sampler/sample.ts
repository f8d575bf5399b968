import type { Source } from '@/core/sources/source';
import type { ReplayTimes } from './follow-rows';
import { readRound } from './read-round';
import type { Round, RoundKind } from './round';
import type { SamplerState } from './state';
import { trackChanges } from './track-changes';

interface SampleOptions {
  at: number;
  kind: RoundKind;
  meter?: Round['meter'];
  replayTimes?: ReplayTimes;
}

/** Reads one round, and returns the new state. */
export async function sample(
  source: Source,
  before: SamplerState,
  options: SampleOptions,
): Promise<SamplerState> {
  const { at, kind, meter, replayTimes = async () => new Map() } = options;
  const state = structuredClone(before);
  await readRound({ source, state, at, kind, meter });
  await trackChanges(state, before, at, source.settings, replayTimes);
  return state;
}
