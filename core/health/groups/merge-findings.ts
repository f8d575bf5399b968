import { type Finding, severities, sourcePath } from '@/contract/health';
import { joinMemberId } from '@/contract/member-id';
import { inMembers } from '@/contract/member-names';
import type { Group } from '@/core/sources/source';
import type { MemberReading } from './merge-figures';

type Raised = { member: string; finding: Finding };

const membersNamed = 10;

/** Its evidence, rows and repairs are the worst member's. SQL and settings fit that member alone, and stay on its page. */
function mergeFinding(group: Group, raised: Raised[]): Finding {
  const rank = ({ finding }: Raised): number => severities.indexOf(finding.severity);
  const inOrder = raised.toSorted((a, b) => rank(a) - rank(b));
  const members = inOrder.map(({ member }) => member);
  const {
    member,
    finding: { sql, yaml, ...worst },
  } = inOrder[0] as Raised;
  const inGroup = (id: string): string => joinMemberId(member, id);
  return {
    ...worst,
    message: inMembers(members, worst.message),
    since: raised.flatMap(({ finding }) => finding.since ?? []).sort()[0],
    members: { count: members.length, worst: members.slice(0, membersNamed) },
    rows: worst.rows?.map((row) => ({ ...row, id: inGroup(row.id) })),
    repairs: worst.repairs?.map(({ kind, select }) => ({
      kind,
      select: { ...select, ids: select.ids.map(inGroup) },
    })),
    link:
      sql || yaml
        ? { label: `See the remedy for ${member}`, path: sourcePath(`${group.name}.${member}`) }
        : worst.link,
  };
}

/** One finding for each that any member has. `members` is worst first. */
export function mergeFindings(group: Group, members: MemberReading[]): Finding[] {
  const byKind = new Map<string, Raised[]>();
  for (const { member, findings } of members) {
    for (const finding of findings) {
      const kind = `${finding.code} ${finding.subject ?? ''}`;
      const raised = byKind.get(kind) ?? [];
      raised.push({ member, finding });
      byKind.set(kind, raised);
    }
  }
  return [...byKind.values()].map((raised) => mergeFinding(group, raised));
}

export function membersMissing({ members, problems }: Group): Finding[] {
  const [message, ...evidence] =
    members.length === 0
      ? [['The group has no members.', ...problems.slice(0, 1)].join(' '), ...problems.slice(1)]
      : problems;
  if (message === undefined) return [];
  return [
    {
      code: 'members-missing',
      severity: members.length === 0 ? 'critical' : 'warning',
      message,
      evidence,
      nextStep: "Check the group's `members`, and that each of its databases can be reached.",
    },
  ];
}
