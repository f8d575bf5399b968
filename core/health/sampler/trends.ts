import { second } from '@/contract/duration';
import type { Point } from './state';

/** Keeps the points of the window, and the last one before it. */
export function withPoint(points: Point[], point: Point, windowMs: number): Point[] {
  const start = points.findLastIndex(({ at }) => at <= point.at - windowMs);
  return [...points.slice(Math.max(start, 0)), point];
}

export interface Change {
  rows: number;
  seconds: number;
}

/** From the first point to the last; undefined until there are two. */
export function changeOver(points: Point[]): Change | undefined {
  const [first, last] = [points.at(0), points.at(-1)];
  if (!first || !last || last.at <= first.at) return undefined;
  return { rows: last.value - first.value, seconds: (last.at - first.at) / second };
}

/** The change, if no step went against it by more than half of it, as the steps of a relay that works in bursts do. */
export function steadyChange(points: Point[]): Change | undefined {
  const change = changeOver(points);
  if (!change) return undefined;
  const steps = points.slice(1).map(({ value }, index) => value - (points[index]?.value ?? value));
  return steps.every((step) => -step * Math.sign(change.rows) <= Math.abs(change.rows) / 2)
    ? change
    : undefined;
}
