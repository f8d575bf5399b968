import type { SourceSettings } from '@/contract/config/source';
import { second } from '@/contract/duration';
import { type Activity, watchedRows } from '@/outbox/health-answers';
import { type Undelivered, type UndeliveredRow, undatedRows } from '@/outbox/row-patterns';
import type { ReplayTimes } from './follow-rows';
import type { AgingRow, Answered, SamplerState } from './state';

/** Rows of a table with no key cannot be told apart, so each one counts. */
function withoutRepeats(rows: UndeliveredRow[]): UndeliveredRow[] {
  const seen = new Set<string>();
  return rows.filter(({ id }) => id === null || (!seen.has(id) && seen.add(id)));
}

/** Works out since when each row has been undelivered. A row with no time counts from when it was first seen. */
export async function followUndelivered(
  state: SamplerState,
  { at, answer: { head, old, undated, watched }, partial }: Answered<Undelivered>,
  replayTimes: ReplayTimes,
): Promise<void> {
  const known = new Map(state.undelivered.flatMap((row) => (row.id === null ? [] : [[row.id, row]])));
  const listed = withoutRepeats([...old, ...undated, ...head]);
  const unlisted = withoutRepeats([...listed, ...watched]).slice(listed.length);
  const newIds = listed.flatMap(({ id, seconds }) =>
    id !== null && !known.has(id) && (seconds ?? 0) > 1 ? [id] : [],
  );
  const replays = newIds.length > 0 ? await replayTimes(newIds) : undefined;

  function aged(row: UndeliveredRow): AgingRow {
    const before = known.get(row.id ?? '');
    const replayedAt = before ? before.replayedAt : (replays?.get(row.id ?? '') ?? null);
    const byItsTime = Math.min(Math.max(at - (row.seconds ?? 0) * second, replayedAt ?? -Infinity), at);
    // A time that lay in the future when the row was first seen does not make it younger later.
    const isDated = row.isDated && before?.isDated !== false;
    const since = before && !isDated ? Math.min(before.since, byItsTime) : byItsTime;
    return { ...row, isDated, since, replayedAt, absentAt: before ? before.absentAt : state.undatedListedAt };
  }
  const longestFirst = (rows: AgingRow[]): AgingRow[] => rows.sort((a, b) => a.since - b.since);
  const kept = longestFirst(unlisted.map(aged)).slice(0, watchedRows);
  state.undelivered = longestFirst([...listed.map(aged), ...kept]);
  if (!partial && undated.length < undatedRows && undated.every(({ id }) => id !== null))
    state.undatedListedAt = at;
}

/** A slot rests when the outbox is quiet, too. It is stuck only if rows were written after it came to rest. */
export function noteRestingSlots(
  state: SamplerState,
  { at, answer: { slots, inserted } }: Answered<Activity>,
  { thresholds }: SourceSettings,
): void {
  const entries = slots.flatMap(({ name, position, lagBytes }) => {
    if (inserted === null || !lagBytes) return [];
    const key = `${name} ${position}`;
    const before = state.resting[key] ?? { seenAt: at, inserted, writtenAt: null };
    // The server counts an insert some seconds late, perhaps after the relay has confirmed it.
    if (at - before.seenAt < thresholds.stoppedAfter) return [[key, { ...before, inserted }] as const];
    return [
      [key, { ...before, writtenAt: before.writtenAt ?? (inserted > before.inserted ? at : null) }] as const,
    ];
  });
  state.resting = Object.fromEntries(entries);
}
