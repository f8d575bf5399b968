import type { Hold } from '@/contract/api/retention';
import type { Context } from '@/core/context';
import type { StoredHold } from '@/core/protection/holds';
import { visibleFilter } from '@/core/protection/mask-hold';
import { hasRoleOn, type Role } from '@/contract/roles';

export function callerHasRole({ actor, sources }: Context, role: Role, name: string): boolean {
  return actor.type !== 'user' || hasRoleOn(actor, role, sources.get(name) ?? { name });
}

function wideningOf({ filter, placedFilter }: StoredHold): string[] {
  const parts = [
    ['aggregate', 'aggregate', filter.aggregate !== placedFilter.aggregate],
    ['type', 'type', filter.type !== placedFilter.type],
    ['createdAt', 'creation time', filter.from !== placedFilter.from || filter.to !== placedFilter.to],
  ] as const;
  return parts
    .filter(([, , isDropped]) => isDropped)
    .map(
      ([column, words]) =>
        `\`columns.${column}\` is not as it was for this hold, so it keeps rows of any ${words}. To narrow it, place it again here and lift this one.`,
    );
}

export function describeHold(context: Context, source: string, hold: StoredHold): Hold {
  const { id, reason, placedBy, placedAt, appliesEverywhere } = hold;
  const isOwn =
    hold.sourceId === (context.sources.get(source) ?? context.groups.get(source))?.id ||
    hold.placedIn === source;
  const placedIn = !isOwn && callerHasRole(context, 'viewer', hold.placedIn) ? hold.placedIn : undefined;
  const origin = appliesEverywhere
    ? 'whose table is not known, so it applies to every source'
    : context.sources.get(hold.placedIn)?.group === source
      ? 'and protects only that member'
      : 'and protects this table under any name';
  const note = [
    ...(isOwn ? [] : [`It was placed in ${placedIn ?? 'another source'}, ${origin}.`]),
    ...wideningOf(hold),
  ].join(' ');
  return {
    id,
    source,
    ...visibleFilter(context, source, hold),
    reason,
    placedBy,
    placedAt: placedAt.toISOString(),
    ...(placedIn && { placedIn }),
    ...(note && { note }),
  };
}
