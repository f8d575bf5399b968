import { z } from 'zod';

/** Each role includes the ones before it. */
export const roles = ['viewer', 'operator', 'approver', 'admin'] as const;
export const role = z.enum(roles);
export type Role = z.infer<typeof role>;

export function includesRole(held: Role, needed: Role): boolean {
  return roles.indexOf(held) >= roles.indexOf(needed);
}

/** What a person or a token may do, and where. */
export interface Scope {
  role: Role;
  /** Where `role` holds. Null or absent for all sources. */
  sources?: string[] | null;
  /** Further roles, by the name of a source or a group. */
  sourceRoles?: Record<string, Role>;
}

export interface NamedSource {
  name: string;
  /** If it is a member. */
  group?: string | null;
}

const highestOf = (held: Role[]): Role | undefined => roles.findLast((role) => held.includes(role));
const lowerOf = (one: Role, other: Role): Role => (includesRole(one, other) ? other : one);

function reaches(allowed: Scope['sources'], { name, group }: NamedSource): boolean {
  return !allowed || allowed.some((one) => one === name || one === group);
}

/** The highest role that reaches this source; undefined if none does. A role on a group covers its members. */
export function roleOn({ role, sources, sourceRoles = {} }: Scope, source: NamedSource): Role | undefined {
  const further = Object.entries(sourceRoles).filter(([name]) => reaches([name], source));
  return highestOf([...(reaches(sources, source) ? [role] : []), ...further.map(([, held]) => held)]);
}

export function hasRoleOn(scope: Scope, needed: Role, source: NamedSource): boolean {
  const held = roleOn(scope, source);
  return held !== undefined && includesRole(held, needed);
}

/** The sources and groups on which there is at least this role; null for all. */
export function sourcesWithRole({ role, sources, sourceRoles = {} }: Scope, needed: Role): string[] | null {
  const own = includesRole(role, needed) ? sources : [];
  const further = Object.entries(sourceRoles).filter(([, held]) => includesRole(held, needed));
  return own ? [...new Set([...own, ...further.map(([name]) => name)])] : null;
}

export function highestRole({ role, sourceRoles = {} }: Scope): Role {
  return highestOf([role, ...Object.values(sourceRoles)]) ?? role;
}

export function hasSourceRoles({ sourceRoles = {} }: Scope): boolean {
  return Object.keys(sourceRoles).length > 0;
}

/** `approver on payments, operator on orders`. */
export function describeSourceRoles({ sourceRoles = {} }: Scope): string {
  return Object.entries(sourceRoles)
    .map(([name, held]) => `${held} on ${name}`)
    .join(', ');
}

/** Why this role is too low, here or, with no source, in general; undefined if it is enough. */
export function whyRoleIsTooLow(scope: Scope, needed: Role, source?: NamedSource): string | undefined {
  const held = source ? roleOn(scope, source) : scope.role;
  if (held && includesRole(held, needed)) return undefined;
  const where = source && hasSourceRoles(scope) ? ` on ${source.name}` : '';
  return `This takes the ${needed} role; ${held ? `yours${where} is ${held}` : 'you have none on this source'}.`;
}

/** On each source that both reach, a token gets the lower of its own role and its owner's. */
export function narrowerScope(
  token: Omit<Scope, 'sourceRoles'>,
  owner: Scope,
  groupOf?: (name: string) => string | undefined,
): Required<Scope> {
  const named = (name: string): NamedSource => ({ name, group: groupOf?.(name) });
  const both = [
    ...(token.sources ?? []).filter((name) => reaches(owner.sources, named(name))),
    ...(owner.sources ?? []).filter((name) => reaches(token.sources, named(name))),
  ];
  const main = {
    role: lowerOf(token.role, owner.role),
    sources: token.sources || owner.sources ? [...new Set(both)] : null,
  };
  const further = [...Object.keys(owner.sourceRoles ?? {}), ...(token.sources ?? [])].flatMap((name) => {
    const owners = reaches(token.sources, named(name)) ? roleOn(owner, named(name)) : undefined;
    const held = owners && lowerOf(token.role, owners);
    return held && !hasRoleOn(main, held, named(name)) ? [[name, held] as const] : [];
  });
  return { ...main, sourceRoles: Object.fromEntries(further) };
}
