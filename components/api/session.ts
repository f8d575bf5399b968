import type { Session } from '@/contract/api/access';
import { minute } from '@/contract/duration';
import { includesRole, type Role } from '@/contract/roles';
import { type ApiQuery, useApi } from './hooks';

export function useSession(): ApiQuery<Session> {
  return useApi('getSession', {}, { staleTime: minute });
}

/** Why the user's role is too low; null if it is enough, or not yet known. Only for display: the server checks too. */
export function useRoleRefusal(needed: Role): string | null {
  const user = useSession().data?.user;
  return user && !includesRole(user.role, needed)
    ? `This takes the ${needed} role; yours is ${user.role}.`
    : null;
}

/** An admin whose role is not limited to some sources. */
export function useIsFullAdmin(): boolean {
  const user = useSession().data?.user;
  return user?.role === 'admin' && user.sources === null;
}
