// Always en-US, as the words around them are.
const locale = 'en-US';

/** `12,345`; a small fraction keeps two significant digits, so that it never reads as 0. */
export function formatCount(value: number): string {
  const digits = Math.abs(value) < 10 ? { maximumSignificantDigits: 2 } : { maximumFractionDigits: 0 };
  return value.toLocaleString(locale, digits);
}

/** In PostgreSQL's units, of 1,024: `1.5 GB`. */
export function formatBytes(bytes: number): string {
  const units = ['B', 'kB', 'MB', 'GB', 'TB'];
  const power = Math.min(Math.floor(Math.log2(Math.max(Math.abs(bytes), 1)) / 10), units.length - 1);
  return `${formatCount(bytes / 1024 ** power)} ${units[power]}`;
}

const spans = [
  ['y', 365 * 86_400],
  ['d', 86_400],
  ['h', 3600],
  ['m', 60],
  ['s', 1],
] as const;

/** The largest `parts` units: `2h 5m`, `340ms`. */
export function formatSeconds(seconds: number, parts = 2): string {
  if (seconds > 0 && seconds < 1) return `${formatCount(seconds * 1000)}ms`;
  const first = spans.findIndex(([, size]) => seconds >= size);
  if (first < 0) return '0s';
  return spans
    .slice(first, first + parts)
    .map(([unit, size], index) => ({
      unit,
      amount: Math.floor((seconds % (spans[first + index - 1]?.[1] ?? Infinity)) / size),
    }))
    .filter(({ amount }) => amount > 0)
    .map(({ amount, unit }) => amount + unit)
    .join(' ');
}
