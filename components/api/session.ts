import type { Session } from '@/contract/api/access';
import { minute } from '@/contract/duration';
import { hasSourceRoles, type Role, whyRoleIsTooLow } from '@/contract/roles';
import { type ApiQuery, useApi } from './hooks';

export function useSession(): ApiQuery<Session> {
  return useApi('getSession', {}, { staleTime: minute });
}

/** Finds a member's group, for a person whose role on a source can depend on that. */
export function useGroupOf(): (name: string) => string | undefined {
  const user = useSession().data?.user;
  const enabled = !!user && hasSourceRoles(user);
  const items = useApi('listSources', {}, { staleTime: minute, enabled }).data?.items ?? [];
  return (name) =>
    items.find((item) => item.name === name)?.group ??
    (items.some((item) => item.name === name)
      ? undefined
      : items
          .filter((item) => item.members && name.startsWith(`${item.name}.`))
          .map((item) => item.name)
          .sort()
          .at(-1));
}

/**
 * Why the user's role on a source is too low; null if it is enough, or not yet known. With no source, their main role
 * counts. Only for display: the server checks too.
 */
export function useRoleRefusals(needed: Role): (source?: string) => string | null {
  const user = useSession().data?.user;
  const groupOf = useGroupOf();
  return (name) => {
    if (!user) return null;
    const source = name !== undefined && hasSourceRoles(user) ? { name, group: groupOf(name) } : undefined;
    return whyRoleIsTooLow(user, needed, source) ?? null;
  };
}

export function useRoleRefusal(needed: Role, source: string | undefined): string | null {
  return useRoleRefusals(needed)(source);
}

/** An admin whose role is not limited to some sources. */
export function useIsFullAdmin(): boolean {
  const user = useSession().data?.user;
  return user?.role === 'admin' && user.sources === null;
}
