import fc from 'fast-check';
import { expect } from 'vitest';
import { FilterError, quoteValue, spellPath } from '@/contract/filter/filter';
import { parseFilter } from '@/contract/filter/parse-filter';
import { fuzz, mutations } from './fuzz';

const samples = [
  'type:OrderPaid aggregate:42 error:timeout attempts:>3 age:>1h payload.customer.id:7',
  '-error:"timed \\"out\\"" NOT (type:a OR type:b) AND headers.trace:x',
  'payload.items[0]."a.b":<=1.10 created:>=2026-02-03T04:05Z sent:<2026-02-03',
  'error:“no route” error:\'no queue\' ["emails", "7 8"] id:7',
];
const tokens = [
  ...'()"\'“”-:.[]\\<>= \t\n',
  ' OR ',
  ' AND ',
  'NOT ',
  'type:',
  'payload.',
  'age:',
  '1h',
  '1e999',
];

/** The filter with every group in parentheses, and without its places. */
function spell(filter) {
  if (filter.kind === 'not') return `-(${spell(filter.filter)})`;
  if (filter.kind !== 'term')
    return filter.filters.map((one) => `(${spell(one)})`).join(` ${filter.kind.toUpperCase()} `);
  const { field, path, comparison, value } = filter;
  if (!field) return `"${value.replace(/["\\]/g, '\\$&')}"`;
  return `${spellPath(field, path)}:${comparison === '=' ? '' : comparison}${quoteValue(value)}`;
}

function read(text) {
  try {
    return parseFilter(text);
  } catch (error) {
    if (!(error instanceof FilterError)) throw error;
    expect(error.place.start).toBeGreaterThanOrEqual(0);
    expect(error.place.end).toBeLessThanOrEqual(text.length);
    return error;
  }
}

fuzz(
  'a filter is refused with a place inside it, or means the same when it is spelled anew',
  2000,
  fc.property(mutations(samples, tokens), (text) => {
    const filter = read(text);
    if (filter instanceof FilterError) return;
    const again = read(spell(filter));
    // The added parentheses and quotes can pass a limit.
    if (again instanceof FilterError) expect(again.problem).toMatch(/at most/);
    else expect(spell(again)).toBe(spell(filter));
  }),
);
