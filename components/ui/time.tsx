'use client';

import { type ReactNode, useState, useSyncExternalStore } from 'react';
import { formatExact, formatRelative } from './format';

const listeners = new Set<() => void>();
let clock: ReturnType<typeof setInterval> | undefined;

function subscribe(listener: () => void): () => void {
  clock ??= setInterval(() => listeners.forEach((notify) => notify()), 1000);
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** Turns true when the time comes, without a new request. */
export function useHasPassed(time: string): boolean {
  return useSyncExternalStore(
    subscribe,
    () => new Date(time).getTime() <= Date.now(),
    () => false,
  );
}

/** Relative, with the exact time on hover or on a tap; `exact` swaps the two. `infinity` and the like stay as they are. */
export function Time({ value, exact = false }: { value: string | number; exact?: boolean }): ReactNode {
  const [swapped, setSwapped] = useState(false);
  const time = new Date(value).getTime();
  // The server knows neither the browser's clock nor its zone, so it renders no text.
  const relative = useSyncExternalStore(
    subscribe,
    () => formatRelative(time, Math.floor(Date.now() / 1000) * 1000),
    () => null,
  );
  if (Number.isNaN(time)) return <span>{value}</span>;
  if (relative === null) return null;
  const stored = typeof value === 'string' ? value : new Date(time).toISOString();
  return (
    <time
      dateTime={stored}
      title={`${exact ? relative : formatExact(time)}\n${stored}`}
      onClick={() => setSwapped(!swapped)}
      className={exact === swapped ? 'whitespace-nowrap tabular-nums' : 'tabular-nums md:whitespace-nowrap'}
    >
      {exact === swapped ? relative : formatExact(time)}
    </time>
  );
}
