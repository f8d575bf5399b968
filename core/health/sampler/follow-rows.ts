import { second } from '@/contract/duration';
import { type WaitingRow, watchedRows } from '@/outbox/health-answers';
import type { FollowedRow } from './state';

/** When each of these rows was last replayed, for those that were. */
export type ReplayTimes = (ids: string[]) => Promise<Map<string, number>>;

function isUnchanged(before: WaitingRow, now: WaitingRow): boolean {
  return now.attempts === before.attempts && (now.waitSeconds ?? 0) >= (before.waitSeconds ?? 0);
}

/** `moved` says that a row of the last reading has gone or has been tried again. */
export async function followRows(
  before: FollowedRow[],
  found: WaitingRow[],
  at: number,
  replayTimes: ReplayTimes,
): Promise<{ rows: FollowedRow[]; moved: boolean }> {
  const byId = new Map(found.map((row) => [row.id, row]));
  const followed = before.filter(({ id }) => id !== null);
  const stayed = followed.flatMap((row) => {
    const now = byId.get(row.id);
    if (!now || !isUnchanged(row, now)) return [];
    // The first reading may have been slow to start, which made the row look due earlier than it was.
    const dueAt = Math.max(row.dueAt, Math.min(row.seenAt, at - (now.waitSeconds ?? 0) * second));
    return [{ ...row, ...now, dueAt }];
  });
  const fresh = (byId.has(null) ? found : [...byId.values()]).filter(
    (row) => !stayed.some(({ id }) => id === row.id),
  );
  // Most rows go within a second, and need no look-up.
  const uncheckedIds = [
    ...fresh.filter(({ waitSeconds }) => (waitSeconds ?? 0) > 1),
    ...stayed.filter((row) => row.replayedAt === undefined),
  ].flatMap(({ id }) => id ?? []);
  const replayedAt = uncheckedIds.length > 0 ? await replayTimes(uncheckedIds) : new Map<string, number>();
  const replayOf = ({ id }: WaitingRow): Pick<FollowedRow, 'replayedAt'> =>
    id !== null && uncheckedIds.includes(id) ? { replayedAt: replayedAt.get(id) ?? null } : {};
  for (const row of stayed) Object.assign(row, replayOf(row));
  const added = fresh.map((row) => {
    const dueAt = Math.max(at - (row.waitSeconds ?? 0) * second, replayedAt.get(row.id ?? '') ?? -Infinity);
    return { ...row, ...replayOf(row), seenAt: at, dueAt: Math.min(dueAt, at) };
  });
  // A row that stayed keeps its place, so that a flood of old, replayed rows cannot hide one that is stuck.
  const longest = (rows: FollowedRow[]): FollowedRow[] => rows.sort((a, b) => a.dueAt - b.dueAt);
  const rows = [...longest(stayed).slice(0, watchedRows), ...longest(added).slice(0, watchedRows)];
  return { rows: longest(rows), moved: stayed.length < followed.length };
}
