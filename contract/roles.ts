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

/** A token gets the lower of its own role and its owner's, on the sources that both may see. */
export function narrowerScope(token: Scope, owner: Scope): Scope {
  return {
    role: includesRole(owner.role, token.role) ? token.role : owner.role,
    sources: token.sources?.filter((name) => owner.sources?.includes(name) ?? true) ?? owner.sources,
  };
}
