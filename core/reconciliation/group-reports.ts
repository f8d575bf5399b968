import type { CheckReport, InboxReport, Percentiles } from '@/contract/api/reconciliation';
import { type Figure, unknownFigure } from '@/contract/figure';
import { inMembers, memberNames } from '@/contract/member-names';
import { memberOf } from '@/core/sources/each-member';
import type { Group } from '@/core/sources/source';
import type { Check, Inbox } from './readings';
import { checkReport, inboxReport } from './reports';

type OfMember<Report> = Report & { member: string };

const rowsListed = 100;

function sumOf(group: Group, figures: OfMember<Figure>[]): Figure {
  const known = figures.filter(({ value }) => value !== null);
  if (known.length === 0) return unknownFigure(figures[0]?.reason ?? 'The group has no members.');
  const open = figures.filter(({ quality }) => quality !== 'exact').map(({ member }) => member);
  const reason = open.length > 0 ? `${memberNames(open)} may have more.` : group.problems[0];
  return {
    value: known.reduce((sum, { value }) => sum + (value ?? 0), 0),
    quality: reason ? 'atLeast' : 'exact',
    at: known.flatMap(({ at }) => at ?? []).sort()[0],
    reason,
  };
}

function problemOf(reports: OfMember<{ problem: string | null }>[]): string | null {
  const failing = reports.filter(({ problem }) => problem !== null);
  return failing[0]
    ? inMembers(
        failing.map(({ member }) => member),
        failing[0].problem ?? '',
      )
    : null;
}

/** Percentiles cannot be added up. */
function slowestOf(all: (Percentiles | null)[]): Percentiles | null {
  const known = all.filter((one) => one !== null);
  const highest = (name: keyof Percentiles): number => Math.max(...known.map((one) => one[name]));
  return known.length > 0 ? { p50: highest('p50'), p95: highest('p95'), p99: highest('p99') } : null;
}

function reportsOf<Subject extends Inbox | Check, Report>(
  subjects: Subject[],
  name: string,
  report: (subject: Subject) => Report,
): OfMember<Report>[] {
  return subjects
    .filter((one) => one.name === name)
    .map((one) => ({ ...report(one), member: memberOf(one.source) }));
}

/** The span is the one that has been compared in every member. */
export function groupInboxReports(group: Group, inboxes: Inbox[]): InboxReport[] {
  return Object.entries(group.settings.inboxes).map(([name, { table }]) => {
    const reports = reportsOf(inboxes, name, inboxReport);
    return {
      name,
      table,
      problem: problemOf(reports),
      unconsumed: sumOf(
        group,
        reports.map(({ unconsumed, member }) => ({ ...unconsumed, member })),
      ),
      from:
        reports
          .flatMap(({ from }) => from ?? [])
          .sort()
          .at(-1) ?? null,
      through: reports.flatMap(({ through }) => through ?? []).sort()[0] ?? null,
      writeToPublish: slowestOf(reports.map(({ writeToPublish }) => writeToPublish)),
      publishToConsume: slowestOf(reports.map(({ publishToConsume }) => publishToConsume)),
    };
  });
}

export function groupCheckReports(group: Group, checks: Check[]): CheckReport[] {
  return Object.entries(group.settings.checks).map(([name, { description = null, severity }]) => {
    const reports = reportsOf(checks, name, checkReport);
    const violated = reports.filter(({ rows }) => rows.length > 0);
    return {
      name,
      description,
      severity,
      problem: problemOf(reports),
      violations: sumOf(
        group,
        reports.map(({ violations, member }) => ({ ...violations, member })),
      ),
      columns: violated[0] ? ['member', ...violated[0].columns] : [],
      rows: violated.flatMap(({ member, rows }) => rows.map((row) => [member, ...row])).slice(0, rowsListed),
    };
  });
}
