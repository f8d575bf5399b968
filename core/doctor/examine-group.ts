import { type Check, type DoctorReport, severities } from '@/contract/api/doctor';
import { inMembers, memberNames } from '@/contract/member-names';
import { eachMember, memberOf } from '@/core/sources/each-member';
import type { Group, Source } from '@/core/sources/source';
import type { Demand } from '@/outbox/server';
import { examineSource } from './examine-source';

type Found = { source: Source; check: Check };

/** What is the same where two members have the same trouble: no schema, and no number. */
function kindOf({ source, check: { code, severity, message } }: Found): string {
  const schema = memberOf(source).split('.').at(-1) ?? '';
  const withoutSchema = message.replaceAll(`${schema}.`, '').replaceAll(`${schema}".`, '');
  return JSON.stringify([code, severity, withoutSchema.replace(/\d[\d,.]*/g, '0')]);
}

/** The statements are those of all the members, so that one paste mends them. */
function mergeChecks(found: Found[], members: number): Check {
  const { check } = found[0] as Found;
  const names = [...new Set(found.map(({ source }) => memberOf(source)))];
  const isSameInAll = names.length === members && found.every((one) => one.check.message === check.message);
  const statements = new Set(found.flatMap((one) => one.check.sql ?? []));
  return {
    ...check,
    message: isSameInAll ? check.message : inMembers(names, check.message),
    sql: [...statements].join('\n') || null,
  };
}

/** Checks every member, or as many as `goesOn` allows, and says once what several have in common. */
export async function examineGroup(
  group: Group,
  now: Date,
  demand?: Demand,
  goesOn?: () => boolean,
): Promise<DoctorReport> {
  const { answers, failures, skipped } = await eachMember(
    group.members,
    (source) => examineSource(source, now, demand),
    { goesOn },
  );
  const found: Found[] = [
    ...answers.flatMap(({ source, value }) => value.checks.map((check) => ({ source, check }))),
    ...failures.map(({ source, error: { message } }): Found => ({
      source,
      check: { code: 'connection', severity: 'error', message, sql: null },
    })),
  ];
  const byKind = new Map<string, Found[]>();
  for (const one of found) {
    const kind = kindOf(one);
    if (!byKind.has(kind)) byKind.set(kind, []);
    byKind.get(kind)?.push(one);
  }
  const ofMembers = (severity: Check['severity'], message: string): Check => ({
    code: 'members',
    severity,
    message,
    sql: null,
  });
  const names = (some: Source[]): string => memberNames(some.map(memberOf));
  const checks = [
    ...group.problems.map((problem) => ofMembers('error', problem)),
    ...(skipped.length > 0
      ? [
          ofMembers(
            'warning',
            `Time ran out before ${names(skipped)} could be checked. The command \`outbox-console doctor\` checks them all.`,
          ),
        ]
      : []),
    ...(answers.length > 0
      ? [ofMembers('ok', `Checked ${names(answers.map(({ source }) => source))}.`)]
      : []),
    ...[...byKind.values()].map((alike) => mergeChecks(alike, group.members.length)),
  ];
  checks.sort((a, b) => severities.indexOf(a.severity) - severities.indexOf(b.severity));
  return { name: group.name, checkedAt: now.toISOString(), checks };
}
