import { second } from '@/contract/duration';
import type { Source } from '@/outbox/source';
import { formatSeconds } from '@/contract/quantities';
import type { ReplayTimes } from './follow-rows';
import { learn } from './learn';
import type { Memory } from './memory';
import { readRound, type RoundKind, timeoutOf } from './read-round';

/** Longer than the connection waits for a frozen server, once a statement has been sent. */
const silenceGraceMs = 4 * second;

interface SampleOptions {
  at: number;
  kind: RoundKind;
  replayTimes?: ReplayTimes;
}

/** One round of reading, and what follows from it. A source that falls silent is given up on, and holds nothing up. */
export async function sample(source: Source, before: Memory, options: SampleOptions): Promise<Memory> {
  const { at, kind, replayTimes = async () => new Map() } = options;
  const memory = structuredClone(before);
  const patienceMs = timeoutOf({ source, kind }) + silenceGraceMs;
  const silence = new AbortController();
  const watchdog = setTimeout(() => silence.abort(), patienceMs);
  const silent = new Promise((resolve) => silence.signal.addEventListener('abort', resolve));
  function stillWanted(): void {
    silence.signal.throwIfAborted();
    watchdog.refresh();
  }
  try {
    await Promise.race([silent, readRound({ source, memory, at, kind, stillWanted })]);
  } finally {
    clearTimeout(watchdog);
  }
  if (silence.signal.aborted) {
    const message = `The database has not answered for ${formatSeconds(patienceMs / second)}.`;
    memory.failure = { kind: 'connection', message };
  }
  await learn(memory, before, at, source.settings, replayTimes);
  return memory;
}
