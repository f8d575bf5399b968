import { second } from '@/contract/duration';
import { formatSeconds } from '@/contract/quantities';
import type { Source } from '@/core/sources/source';
import type { ReplayTimes } from './follow-rows';
import { readRound } from './read-round';
import { type RoundKind, timeoutOf } from './round';
import type { SamplerState } from './state';
import { trackChanges } from './track-changes';

/** Added to the statement timeout. It is longer than the connection's own wait for a frozen server. */
const silenceGraceMs = 4 * second;

interface SampleOptions {
  at: number;
  kind: RoundKind;
  replayTimes?: ReplayTimes;
}

/** Reads one round, and returns the new state. If the source stops answering, the round is abandoned. */
export async function sample(
  source: Source,
  before: SamplerState,
  options: SampleOptions,
): Promise<SamplerState> {
  const { at, kind, replayTimes = async () => new Map() } = options;
  const state = structuredClone(before);
  const silenceMs = timeoutOf({ source, kind }) + silenceGraceMs;
  const silence = new AbortController();
  const watchdog = setTimeout(() => silence.abort(), silenceMs);
  const silent = new Promise((resolve) => silence.signal.addEventListener('abort', resolve));
  function checkAbandoned(): void {
    silence.signal.throwIfAborted();
    watchdog.refresh();
  }
  try {
    await Promise.race([silent, readRound({ source, state, at, kind, checkAbandoned })]);
  } finally {
    clearTimeout(watchdog);
  }
  if (silence.signal.aborted) {
    const message = `The database has not answered for ${formatSeconds(silenceMs / second)}.`;
    state.failure = { kind: 'connection', message };
  }
  await trackChanges(state, before, at, source.settings, replayTimes);
  return state;
}
