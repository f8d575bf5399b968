import { minute, second } from '@/contract/duration';
import type { Figure } from '@/contract/figure';
import {
  type Finding,
  type Health,
  type HealthDetail,
  type MemberHealth,
  type MembersSummary,
  type SourceHealth,
  verdictLevels,
} from '@/contract/health';
import { inMembers, memberNames } from '@/contract/member-names';
import { headlineWithQuestions } from '@/core/health/open-questions';
import { judge, noSparklines, worstFirst } from '@/core/health/verdict';
import type { Group } from '@/core/sources/source';
import { isCurrent, isRead, type MemberReading, mergeDetails, mergeHeadlines } from './merge-figures';
import { membersMissing, mergeFindings } from './merge-findings';

export interface GroupReading {
  health: Health;
  detail: HealthDetail;
  /** Worst first. */
  members: MemberHealth[];
}

const worstListed = 5;

/** In whole minutes, and not an age, so that members which are read at different times keep their order. */
function dueSince({ dueAgeSeconds: { value, at } }: MemberReading): number {
  return value && at ? Math.floor((Date.parse(at) - value * second) / minute) : Number.MAX_SAFE_INTEGER;
}

function worstMemberFirst(a: MemberReading, b: MemberReading): number {
  const by = (name: 'dead' | 'backlog'): number => (b[name].value ?? 0) - (a[name].value ?? 0);
  // A member is a warning for its dead rows alone, however briefly its other rows wait.
  return (
    worstFirst(a, b) ||
    (a.verdict.level === 'critical' ? dueSince(a) - dueSince(b) : 0) ||
    by('dead') ||
    by('backlog')
  );
}

function describeMember(reading: MemberReading): MemberHealth {
  const { name, member, verdict, backlog, dead, dueAgeSeconds, findings } = reading;
  const brief = ({ value, quality }: Figure): Figure =>
    isCurrent(reading) ? { value, quality } : { value: null, quality: 'unknown' };
  return {
    name,
    member,
    verdict,
    backlog: brief(backlog),
    dead: brief(dead),
    dueAgeSeconds: brief(dueAgeSeconds),
    findings: isCurrent(reading)
      ? findings.map(({ code, subject, severity }) => ({ code, subject, severity }))
      : [],
  };
}

function summarize(members: MemberReading[]): MembersSummary {
  const counts = verdictLevels.map((level) => [
    level,
    members.filter(({ verdict }) => verdict.level === level).length,
  ]);
  return {
    count: members.length,
    unread: members.filter((reading) => !isRead(reading)).length,
    levels: Object.fromEntries(counts) as MembersSummary['levels'],
    worst: members
      .filter(({ verdict }) => verdict.level !== 'healthy')
      .slice(0, worstListed)
      .map(({ member, verdict }) => ({ member, level: verdict.level })),
  };
}

/** A group is never surer than its least known member. */
function gapOf(members: MemberReading[]): Health['gap'] {
  const namesOf = (some: MemberReading[]): string[] => some.map(({ member }) => member);
  const old = members.filter((reading) => !isCurrent(reading));
  if (old.length > 0)
    return { reason: `There is no recent reading of ${memberNames(namesOf(old))}.`, isMinor: false };
  const unknown = members.filter(({ verdict }) => verdict.level === 'unknown');
  if (unknown[0]) return { reason: inMembers(namesOf(unknown), unknown[0].verdict.message), isMinor: false };
  const open = members.filter(({ gap }) => gap);
  return open[0]?.gap && { ...open[0].gap, reason: inMembers(namesOf(open), open[0].gap.reason) };
}

/** The oldest of the readings that count or, if none does, the newest. */
function sampledAtOf(members: MemberReading[]): string | null {
  const timesOf = (some: MemberReading[]): string[] =>
    some.flatMap(({ sampledAt }) => sampledAt ?? []).sort();
  return timesOf(members.filter(isCurrent))[0] ?? timesOf(members).at(-1) ?? null;
}

/** `readings` are in the order of the group's members. `ownFindings` are about the group as a whole. */
export function mergeReadings(
  group: Group,
  readings: SourceHealth[],
  ownFindings: Finding[],
  now: Date,
): GroupReading {
  const { name, settings, problems } = group;
  const members = readings
    .map((reading, index) => ({ ...reading, member: group.members[index]?.member ?? '' }))
    .sort(worstMemberFirst);
  const known = { members, mayLackMembers: problems.length > 0 };
  const stale = members.find(({ stale }) => stale);
  const health = {
    name,
    labels: settings.labels,
    members: summarize(members),
    sampledAt: members.length === 0 ? now.toISOString() : sampledAtOf(members),
    stale: !!stale && !members.some(isCurrent),
    ...headlineWithQuestions(mergeHeadlines(known), settings.openQuestions),
    findings: [...mergeFindings(group, members.filter(isCurrent)), ...membersMissing(group), ...ownFindings],
    gap: gapOf(members),
    sparklines: noSparklines,
  };
  return {
    health: judge(health, stale?.verdict.message),
    detail: mergeDetails(known),
    members: members.map(describeMember),
  };
}
