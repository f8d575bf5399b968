import type { Role } from '@/contract/roles';

export const roleDescriptions: Record<Role, string> = {
  viewer: 'Sees sources, messages and the audit log',
  operator: 'Starts dry runs and requests repairs',
  approver: "Also approves other people's requests",
  admin: 'Also manages people, and can always break glass',
};
