import { type Figure, unknownFigure } from '@/contract/figure';
import type { HealthDetail, SourceHealth } from '@/contract/health';
import { memberNames } from '@/contract/member-names';
import type { Headline } from '@/core/health/figures';

export type MemberReading = SourceHealth & { member: string };

export interface Readings {
  /** Worst first. */
  members: MemberReading[];
  /** The group may have further members. */
  mayLackMembers: boolean;
}

type Pick = (reading: MemberReading) => Figure | undefined;

const typesListed = 20;

export const isCurrent = ({ sampledAt, stale }: SourceHealth): boolean => sampledAt !== null && !stale;

export const isRead = (reading: SourceHealth): boolean =>
  isCurrent(reading) && reading.findings.every(({ code }) => code !== 'unreachable');

function merged(
  { members, mayLackMembers }: Readings,
  pick: Pick,
  combine: (a: number, b: number) => number,
): Figure {
  const known: (Figure & { member: string; value: number })[] = [];
  const missing: string[] = [];
  for (const reading of members) {
    const figure = isCurrent(reading) ? pick(reading) : undefined;
    if (typeof figure?.value === 'number')
      known.push({ ...figure, value: figure.value, member: reading.member });
    else missing.push(reading.member);
  }
  if (known.length === 0) {
    const current = members.find(isCurrent);
    const reason = members.length === 0 ? 'The group has no members.' : 'No member has been read lately.';
    return unknownFigure((current && pick(current)?.reason) ?? reason);
  }

  const bounded = known.filter(({ quality }) => quality === 'atLeast');
  const estimate = known.find(({ quality }) => quality === 'estimate');
  const whyMore = [
    missing.length > 0 && `It leaves out ${memberNames(missing)}, for which there is no recent figure.`,
    mayLackMembers && 'The group may have further members.',
    bounded[0] && `In ${memberNames(bounded.map(({ member }) => member))}: ${bounded[0].reason}`,
  ].filter(Boolean);
  return {
    value: known.map(({ value }) => value).reduce((a, b) => combine(a, b)),
    // A part that may be too high makes no lower bound.
    quality: estimate ? 'estimate' : whyMore.length > 0 ? 'atLeast' : 'exact',
    at: known.flatMap(({ at }) => at ?? []).sort()[0],
    reason: [estimate?.reason, ...whyMore].filter(Boolean).join(' ') || undefined,
  };
}

const sumOf = (readings: Readings, pick: Pick): Figure => merged(readings, pick, (a, b) => a + b);
const highestOf = (readings: Readings, pick: Pick): Figure => merged(readings, pick, Math.max);

/** Percentiles cannot be added up, and a member that delivered nothing has none. */
function latencyOf(readings: Readings, pick: Pick): Figure {
  const figure = highestOf(readings, pick);
  return figure.value === null
    ? figure
    : { ...figure, quality: 'estimate', reason: 'Of the slowest member.' };
}

export function mergeHeadlines(readings: Readings): Headline {
  // Members in one database share a slot, so a sum would count its lag many times.
  const lagBytes = highestOf(readings, ({ wal }) => wal?.lagBytes);
  const furthestBehind = readings.members.find(({ wal }) => wal && wal.lagBytes.value === lagBytes.value);
  return {
    backlog: sumOf(readings, ({ backlog }) => backlog),
    dead: sumOf(readings, ({ dead }) => dead),
    oldestAgeSeconds: highestOf(readings, ({ oldestAgeSeconds }) => oldestAgeSeconds),
    dueAgeSeconds: highestOf(readings, ({ dueAgeSeconds }) => dueAgeSeconds),
    wal: readings.members.some(({ wal }) => wal)
      ? { lagBytes, slots: furthestBehind?.wal?.slots ?? [] }
      : null,
  };
}

function addUp<Key>(counts: [Key, number][]): [Key, number][] {
  const sums = new Map<Key, number>();
  for (const [key, count] of counts) sums.set(key, (sums.get(key) ?? 0) + count);
  return [...sums];
}

/** A member lists only its most frequent types, so the group may have more rows of a type than are added up. */
function typesTotalOf({ backlogByType: { total, items } }: MemberReading): Figure {
  const listed = items.reduce((sum, { count }) => sum + count, 0);
  return listed < (total.value ?? 0)
    ? { ...total, quality: 'atLeast', reason: 'Rare types are not counted by name.' }
    : total;
}

export function mergeDetails(readings: Readings): HealthDetail {
  const current = readings.members.filter(isCurrent);
  const figure = (name: keyof HealthDetail['figures'], merge = sumOf): Figure =>
    merge(readings, ({ figures }) => figures[name]);
  const types = addUp(
    current.flatMap(({ backlogByType }) =>
      backlogByType.items.map(({ type, count }): [string | null, number] => [type, count]),
    ),
  );
  const ages = addUp(
    current.flatMap(({ backlogByAge }) =>
      backlogByAge.items.map(({ label, count }): [string, number] => [label, count]),
    ),
  );
  return {
    figures: {
      pending: figure('pending'),
      inFlight: figure('inFlight'),
      scheduled: figure('scheduled'),
      retrying: figure('retrying'),
      oldestDeadSeconds: figure('oldestDeadSeconds', highestOf),
      inPerSecond: figure('inPerSecond'),
      outPerSecond: figure('outPerSecond'),
      retriesPerSecond: figure('retriesPerSecond'),
      latencyP50Seconds: figure('latencyP50Seconds', latencyOf),
      latencyP95Seconds: figure('latencyP95Seconds', latencyOf),
      latencyP99Seconds: figure('latencyP99Seconds', latencyOf),
      tableBytes: figure('tableBytes'),
    },
    backlogByType: {
      total: sumOf(readings, typesTotalOf),
      items: types
        .sort(([, a], [, b]) => b - a)
        .slice(0, typesListed)
        .map(([type, count]) => ({ type, count })),
    },
    backlogByAge: {
      total: sumOf(readings, ({ backlogByAge }) => backlogByAge.total),
      items: ages.map(([label, count]) => ({ label, count })),
    },
    unindexed: [...new Set(current.flatMap(({ unindexed }) => unindexed))],
  };
}
