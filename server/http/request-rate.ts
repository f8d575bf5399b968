import { minute } from '@/contract/duration';

/** Counts a caller's request. Returns how long they must wait, if it is one too many. */
export type RequestRate = (caller: string) => number | undefined;

/** Each replica counts for itself, in memory, so that counting costs the store nothing. */
export function limitRequestRate(perMinute: number, now: () => Date): RequestRate {
  const counts = new Map<string, number>();
  let endsAt = 0;
  return (caller) => {
    const time = now().getTime();
    if (time >= endsAt) {
      counts.clear();
      endsAt = time + minute;
    }
    const count = (counts.get(caller) ?? 0) + 1;
    counts.set(caller, count);
    return count > perMinute ? endsAt - time : undefined;
  };
}
