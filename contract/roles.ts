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
  /** Null for all of them. */
  sources: string[] | null;
}

/** Whether a role that is limited to these sources reaches this one. A role on a group covers its members. */
export function reaches(
  allowed: string[] | null | undefined,
  source: { name: string; group?: string },
): boolean {
  return !allowed || allowed.some((name) => name === source.name || name === source.group);
}

/** A token gets the lower of its own role and its owner's, on the sources that both may see. */
export function narrowerScope(
  token: Scope,
  owner: Scope,
  groupOf?: (name: string) => string | undefined,
): Scope {
  const within = (scope: Scope) => (name: string) => reaches(scope.sources, { name, group: groupOf?.(name) });
  const both = [
    ...(token.sources ?? []).filter(within(owner)),
    ...(owner.sources ?? []).filter(within(token)),
  ];
  return {
    role: includesRole(owner.role, token.role) ? token.role : owner.role,
    sources: token.sources || owner.sources ? [...new Set(both)] : null,
  };
}
