import { z } from 'zod';

export const second = 1000;
export const minute = 60 * second;
export const hour = 60 * minute;
export const day = 24 * hour;

// No months, years or capital M: they are ambiguous, and a duration can decide what is deleted.
const units: [RegExp, number][] = [
  [/^(ms|milliseconds?)$/i, 1],
  [/^(s|secs?|seconds?)$/i, second],
  [/^(m|[Mm]ins?|[Mm]inutes?)$/, minute],
  [/^(h|hrs?|hours?)$/i, hour],
  [/^(d|days?)$/i, day],
  [/^(w|weeks?)$/i, 7 * day],
];

/** Milliseconds in a text such as `7d` or `90 minutes`; undefined if it is not a duration. */
export function parseDuration(text: string): number | undefined {
  const [, amount, unit = ''] = /^\s*(\d{1,9}(?:\.\d+)?)\s*([a-z]+)\s*$/i.exec(text) ?? [];
  const size = units.find(([names]) => names.test(unit))?.[1];
  const milliseconds = size && Math.round(Number(amount) * size);
  return milliseconds !== undefined && milliseconds <= 36_500 * day ? milliseconds : undefined;
}

/** The largest unit that divides the duration evenly, in words: `7 days`, `90 minutes`. */
export function describeDuration(milliseconds: number): string {
  const sizes = { day, hour, minute, second };
  const [unit, size] = Object.entries(sizes).find(([, size]) => milliseconds % size === 0) ?? [
    'second',
    second,
  ];
  const amount = milliseconds / size;
  return `${amount} ${unit}${amount === 1 ? '' : 's'}`;
}

const expected = 'expected a duration with its unit, such as 30s, 15m, 12h or 7d, of at most 100 years';

export const durationText = z
  .string({ error: expected })
  .refine((text) => parseDuration(text) !== undefined, expected);

/** Written as text, parsed to milliseconds. */
export const duration = durationText.transform((text) => parseDuration(text) ?? 0);
