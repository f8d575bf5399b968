import type { HoldFilter } from '@/contract/api/retention';
import type { SourceSettings } from '@/contract/config/source';
import { maskMark } from '@/contract/masking';
import { includesRole, type Role, roleOn } from '@/contract/roles';
import type { Context } from '@/core/context';
import { maskerFor } from '@/core/masking/masker';
import type { StoredHold } from './holds';

type Held = Pick<StoredHold, 'placedIn' | 'placedFilter'>;

/** The source in which a hold is seen and the one in which it was placed, if they are in the config. */
function sourcesOf(
  { config, sources }: Context,
  seenIn: string,
  { placedIn }: Held,
): { name: string; settings: SourceSettings }[] {
  return [seenIn, placedIn].flatMap((name) => {
    const settings =
      sources.get(name)?.settings ?? (Object.hasOwn(config.sources, name) ? config.sources[name] : undefined);
    return settings ? [{ name, settings }] : [];
  });
}

function mask(filter: HoldFilter, { settings }: { settings: SourceSettings }): HoldFilter {
  const { field } = maskerFor(settings);
  return { ...filter, aggregate: field('aggregate', filter.aggregate), type: field('type', filter.type) };
}

/** With no settings left to say what is masked. */
const maskUnknown = (filter: HoldFilter): HoldFilter => ({
  ...filter,
  aggregate: filter.aggregate && maskMark,
});

/** A hold's filter as the caller may see it: masked, unless their role may reveal. */
export function visibleFilter(context: Context, seenIn: string, hold: Held): HoldFilter {
  const { actor, sources } = context;
  const roleIn = (name: string): Role | undefined =>
    actor.type === 'user' ? roleOn(actor, sources.get(name) ?? { name }) : undefined;
  const all = sourcesOf(context, seenIn, hold);
  if (all.length === 0) return maskUnknown(hold.placedFilter);
  return all
    .filter(({ name, settings: { masking } }) => {
      const role = roleIn(name) ?? roleIn(seenIn);
      return masking.reveal === 'nobody' || !role || !includesRole(role, masking.reveal);
    })
    .reduce(mask, hold.placedFilter);
}

/** An aggregate can be a person's address, and the audit log is kept for ever. */
export function auditDetailOf(context: Context, seenIn: string, hold: StoredHold): Record<string, unknown> {
  const all = sourcesOf(context, seenIn, hold);
  return {
    hold: hold.id,
    ...(all.length === 0 ? maskUnknown(hold.placedFilter) : all.reduce(mask, hold.placedFilter)),
    placedIn: hold.placedIn === seenIn ? undefined : hold.placedIn,
  };
}
