import type { HoldFilter } from '@/contract/api/retention';
import type { SourceSettings } from '@/contract/config/source';
import { maskMark } from '@/contract/masking';
import { includesRole } from '@/contract/roles';
import type { Context } from '@/core/context';
import { maskerFor } from '@/core/masking/masker';
import type { StoredHold } from './holds';

type Held = Pick<StoredHold, 'placedIn' | 'placedFilter'>;

/** Those of the source in which a hold is seen and of the one in which it was placed, if they are in the config. */
function settingsOf({ config, sources }: Context, seenIn: string, { placedIn }: Held): SourceSettings[] {
  return [seenIn, placedIn].flatMap(
    (name) =>
      sources.get(name)?.settings ??
      (Object.hasOwn(config.sources, name) ? config.sources[name] : undefined) ??
      [],
  );
}

function mask(filter: HoldFilter, settings: SourceSettings): HoldFilter {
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
  const { actor } = context;
  const all = settingsOf(context, seenIn, hold);
  if (all.length === 0) return maskUnknown(hold.placedFilter);
  return all
    .filter(
      ({ masking: { reveal } }) =>
        reveal === 'nobody' || actor.type !== 'user' || !includesRole(actor.role, reveal),
    )
    .reduce(mask, hold.placedFilter);
}

/** An aggregate can be a person's address, and the audit log is kept for ever. */
export function auditDetailOf(context: Context, seenIn: string, hold: StoredHold): Record<string, unknown> {
  const all = settingsOf(context, seenIn, hold);
  return {
    hold: hold.id,
    ...(all.length === 0 ? maskUnknown(hold.placedFilter) : all.reduce(mask, hold.placedFilter)),
    placedIn: hold.placedIn === seenIn ? undefined : hold.placedIn,
  };
}
