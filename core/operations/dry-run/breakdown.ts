import { day, hour } from '@/contract/duration';
import type { Preview, Tally } from '@/contract/operation';
import { countOf } from '@/contract/wording';

export type Breakdown = Pick<Preview, 'oldest' | 'newest' | 'byType' | 'byCause' | 'byAge' | 'leftOut'>;

export interface CountedRows {
  type: string | null;
  createdAt: string | null;
  cause?: string;
  leftOut: string | null;
}

const mostLabels = 12;
const ages: [number, string][] = [
  [hour, 'Under 1 hour'],
  [day, '1 hour to 1 day'],
  [7 * day, '1 to 7 days'],
  [30 * day, '7 to 30 days'],
  [Infinity, 'Over 30 days'],
];
const noTime = 'No finite time';

function addTo(counts: Map<string, number>, label: string, count = 1): void {
  counts.set(label, (counts.get(label) ?? 0) + count);
}

/** The largest first, and the smallest summed up in one last line. */
function tallyOf(counts: Map<string, number>): Tally {
  const sorted = [...counts].map(([label, count]) => ({ label, count })).sort((a, b) => b.count - a.count);
  const rest = sorted.slice(mostLabels);
  if (rest.length < 2) return sorted;
  return [
    ...sorted.slice(0, mostLabels),
    { label: countOf(rest.length, 'other'), count: rest.reduce((sum, { count }) => sum + count, 0) },
  ];
}

/** Sums rows up as they stream past. */
export function startBreakdown(now: Date): {
  add(rows: CountedRows, count?: number): void;
  result(): Breakdown;
} {
  const [types, causes, byAge, leftOut] = [
    new Map<string, number>(),
    new Map<string, number>(),
    new Map<string, number>(),
    new Map<string, number>(),
  ];
  let oldest: string | null = null;
  let newest: string | null = null;
  return {
    add({ type, createdAt, cause, leftOut: reason }, count = 1) {
      if (reason !== null) return addTo(leftOut, reason, count);
      addTo(types, type ?? 'No type', count);
      if (cause !== undefined) addTo(causes, cause, count);
      if (createdAt === null) return;
      const age = now.getTime() - Date.parse(createdAt);
      addTo(byAge, ages.find(([below]) => age < below)?.[1] ?? noTime, count);
      // ISO texts sort as their times do, -infinity and infinity included.
      if (oldest === null || createdAt < oldest) oldest = createdAt;
      if (newest === null || createdAt > newest) newest = createdAt;
    },
    result: () => ({
      oldest,
      newest,
      byType: tallyOf(types),
      byCause: tallyOf(causes),
      byAge: [...ages.map(([, label]) => label), noTime]
        .map((label) => ({ label, count: byAge.get(label) ?? 0 }))
        .filter(({ count }) => count > 0),
      leftOut: tallyOf(leftOut),
    }),
  };
}

export function sumTallies(tallies: Tally[]): Tally {
  const counts = new Map<string, number>();
  for (const { label, count } of tallies.flat()) addTo(counts, label, count);
  return tallyOf(counts);
}

/** Of several members' rows together. */
export function mergeBreakdowns(all: Breakdown[]): Breakdown {
  const sumOf = (part: 'byType' | 'byCause' | 'byAge' | 'leftOut'): Tally =>
    sumTallies(all.map((one) => one[part]));
  const ageOrder = [...ages.map(([, label]) => label), noTime];
  return {
    oldest: all.flatMap(({ oldest }) => oldest ?? []).sort()[0] ?? null,
    newest:
      all
        .flatMap(({ newest }) => newest ?? [])
        .sort()
        .at(-1) ?? null,
    byType: sumOf('byType'),
    byCause: sumOf('byCause'),
    byAge: sumOf('byAge').sort((a, b) => ageOrder.indexOf(a.label) - ageOrder.indexOf(b.label)),
    leftOut: sumOf('leftOut'),
  };
}
