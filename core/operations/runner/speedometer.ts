import type { Speed } from '@/contract/speed';

/** How fast a run could go with no limit on its pace. */
export interface Speedometer {
  /** Sums in which older batches fade. */
  rows: number;
  ms: number;
  /** What was last written to the store, and when. */
  stored?: { speed: Speed; at: number };
}

const fadingMs = 20_000;

export const newSpeedometer = (): Speedometer => ({ rows: 0, ms: 0 });

/** `ms` includes the rest that the server needs after the batch. Returns the rows a second. */
export function measure(speedometer: Speedometer, rows: number, ms: number): number {
  const kept = Math.exp(-ms / fadingMs);
  speedometer.rows = speedometer.rows * kept + rows;
  speedometer.ms = speedometer.ms * kept + Math.max(ms, 1);
  return Number(((1000 * speedometer.rows) / speedometer.ms).toPrecision(3));
}
