import { z } from 'zod';

/** Each role includes the ones before it. */
export const roles = ['viewer', 'operator', 'approver', 'admin'] as const;
export const role = z.enum(roles);
export type Role = z.infer<typeof role>;

export function includesRole(held: Role, needed: Role): boolean {
  return roles.indexOf(held) >= roles.indexOf(needed);
}
