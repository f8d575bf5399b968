// The API reads a time with no offset in the source's zone. The screen shows times in the browser's, so it adds the offset.
import { day, minute, second } from '@/contract/duration';

const isoTime = String.raw`\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d)?)?`;
/** As a row shows it: Dec 26, 2026, 14:03:05 EST. */
const shownTime = String.raw`[A-Z][a-z]{2} \d\d?, \d{4},? (?:at )?\d\d:\d\d(?::\d\d)?(?: (?:GMT[+-][\d:]+|(?!AND|NOT)[A-Z]{3,4}\b))?`;
const quotedOrTime = new RegExp(
  String.raw`"(?:[^"\\]|\\.)*"|(?<![^\s(-])([Cc]reated|[Ss]ent):([<>]?=?)(["']?)(${isoTime}|${shownTime})\3(?![^\s)])`,
  'g',
);

const twoDigits = (value: number): string => String(Math.floor(value)).padStart(2, '0');

/** In the zone of this process or browser, with its offset. */
function withOffset(time: Date): string {
  const offset = Math.round(-time.getTimezoneOffset());
  const local = new Date(time.getTime() + offset * minute).toISOString().replace(/(\.000)?Z$/, '');
  return `${local}${offset < 0 ? '-' : '+'}${twoDigits(Math.abs(offset) / 60)}:${twoDigits(Math.abs(offset) % 60)}`;
}

/** The day, minute or second that a text names. Undefined if there is no such time. */
function spanOf(text: string): { start: Date; end: Date; unitMs: number } | undefined {
  const [date] = /^\d{4}-\d\d-\d\d/.exec(text) ?? [];
  // Date would read 30 February as 2 March.
  if (date && new Date(date).toJSON()?.slice(0, 10) !== date) return undefined;
  if (text === date) {
    const nextDate = new Date(Date.parse(date) + day).toISOString().slice(0, 10);
    return { start: new Date(`${date}T00:00`), end: new Date(`${nextDate}T00:00`), unitMs: day };
  }
  const readable = date ? text.replace(' ', 'T') : text.replace(' at ', ' ');
  // Date knows few zones by their letters. One that it does not know is the browser's own.
  const time = Date.parse(readable) || Date.parse(readable.replace(/ [A-Z]+$/, ''));
  const unitMs = text.includes('.') ? 1 : /\d:\d\d:\d\d/.test(text) ? second : minute;
  return Number.isNaN(time) ? undefined : { start: new Date(time), end: new Date(time + unitMs), unitMs };
}

/** Rewrites each time to mean what the screen shows, in words that the API reads the same way everywhere. */
export function withLocalTimes(filter: string): string {
  return filter.replace(quotedOrTime, (term, field: string | undefined, sign: string, _, text: string) => {
    if (field === undefined) return term;
    const isExact = /^[<>]/.test(sign) && /T.*(Z|[+-]\d\d:\d\d)$/.test(text);
    const span = isExact ? undefined : spanOf(text);
    if (!span) return term;
    const [start, end] = [withOffset(span.start), withOffset(span.end)];
    if (sign === '<') return `${field}:<${start}`;
    if (sign === '<=') return `${field}:<${end}`;
    // "After 14:03" takes in 14:03:30, but "after the 26th" leaves out that day.
    if (sign === '>') return `${field}:>=${span.unitMs === minute ? start : end}`;
    return sign === '>=' ? `${field}:>=${start}` : `(${field}:>=${start} ${field}:<${end})`;
  });
}
