import type { OidcSettings } from '@/contract/config/access';
import { hasRoleOn, type Role, roles, type Scope } from '@/contract/roles';

export type Grant = Required<Scope>;
type Given = OidcSettings['groups'][string];

/** The highest of these roles, on the sources of the groups that give it. */
function highestOf(given: Given[]): { role: Role; sources: string[] | null } | undefined {
  const role = roles.findLast((candidate) => given.some((one) => one.role === candidate));
  const limits = given.filter((one) => one.role === role).map(({ sources }) => sources);
  const sources = limits.includes(undefined)
    ? null
    : [...new Set(limits.flatMap((names) => names ?? []))].sort();
  return role && { role, sources };
}

/** What the provider's groups give a person; undefined if none of them has a role. */
export function grantFor(settings: OidcSettings, groups: string[]): Grant | undefined {
  const given = Object.entries(settings.groups).flatMap(([name, one]) =>
    groups.includes(name) ? [one] : [],
  );
  const highest = highestOf(given);
  if (!highest || !settings.combineGroups) return highest && { ...highest, sourceRoles: {} };
  const main = highestOf(given.filter(({ sources }) => !sources)) ?? highest;
  // Lowest first, so that a higher role on the same source takes its place.
  const further = roles.flatMap((role) =>
    given
      .flatMap((one) => (one.role === role ? (one.sources ?? []) : []))
      .filter((name) => !hasRoleOn(main, role, { name }))
      .map((name) => [name, role] as const),
  );
  return { ...main, sourceRoles: Object.fromEntries(further) };
}
