import type { AlertRule } from '@/contract/config/alerts';
import type { MemberHealth } from '@/contract/health';
import { memberNames } from '@/contract/member-names';
import { formatCount, formatSeconds } from '@/contract/quantities';
import type { Condition } from '@/db/schema/alerts';
import { type ActiveCondition, findingInKey } from './rule-conditions';

const mostNamed = 5;

function withHighest(
  { oldestAge, backlog }: AlertRule,
  condition: Condition,
  members: MemberHealth[],
): Condition {
  const figure = oldestAge !== undefined ? 'dueAgeSeconds' : backlog !== undefined ? 'backlog' : 'dead';
  const format = (value: number): string =>
    figure === 'dueAgeSeconds' ? formatSeconds(value) : formatCount(value);
  // Ages are not added up, so a member within the limit has no part in the alert.
  const above = (oldestAge ?? 0) / 1000;
  const highest = members
    .map(({ member, [figure]: { value } }) => ({ member, value: value ?? 0 }))
    .filter(({ value }) => value > above)
    .sort((a, b) => b.value - a.value);
  if (highest.length === 0) return condition;
  const named = memberNames(
    highest.map(({ member, value }) => `${member} (${format(value)})`),
    mostNamed,
  );
  return {
    ...condition,
    message: `${condition.message} Worst members: ${named}.`,
    members: highest.slice(0, mostNamed).map(({ member }) => member),
  };
}

/** A group's condition with its worst members. `members` is worst first, and `earlier` is the condition as last stored. */
export function withMembers(
  rule: AlertRule,
  active: ActiveCondition,
  members: MemberHealth[],
  earlier?: Condition,
): ActiveCondition {
  const { key, condition } = active;
  const finding = findingInKey(key, condition.source, condition.rule ?? '');
  if (!finding) return { ...active, condition: withHighest(rule, condition, members) };
  const raising = members
    .filter(({ findings }) =>
      findings.some(({ code, subject = '' }) => code === finding.code && subject === finding.subject),
    )
    .map(({ member }) => member);
  if (raising.length === 0) return active;
  const raisedIn = [...new Set([...(earlier?.raisedIn ?? []), ...raising])];
  return { ...active, condition: { ...condition, members: raising.slice(0, mostNamed), raisedIn } };
}
