import { actionNames, followFields } from '@/contract/config/repairs';

export type Settings = Record<string, unknown>;

export function isMap(value: unknown): value is Settings {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

const sentenceLists = ['assumptions', 'warnings'];
const actionHolders = ['replay', 'discard'];

/** A repair has one action, so naming another takes the old one's place, and that of how the old one is followed. */
function withoutOtherActions(base: Settings, over: Settings): Settings {
  const alternatives: string[] = [...actionNames, 'unavailable'];
  if (!alternatives.some((name) => over[name] != null)) return base;
  const replaced = alternatives.filter((name) => name in base && !(name in over));
  const dropped = replaced.length > 0 ? [...replaced, ...Object.keys(followFields)] : [];
  return Object.fromEntries(Object.entries(base).filter(([name]) => !dropped.includes(name)));
}

function mergeMaps(base: Settings, over: Settings, section?: string): Settings {
  const merged = new Map(
    Object.entries(section && actionHolders.includes(section) ? withoutOtherActions(base, over) : base),
  );
  for (const [name, value] of Object.entries(over)) {
    const [old, within] = [merged.get(name), section ?? name];
    if (value === null && old !== undefined) merged.delete(name);
    else if (isMap(old) && isMap(value)) merged.set(name, mergeMaps(old, value, within));
    else if (Array.isArray(old) && Array.isArray(value) && sentenceLists.includes(within))
      merged.set(name, [...new Set([...old, ...value])]);
    else merged.set(name, value);
  }
  return Object.fromEntries(merged);
}

/** Drops the preset's `unavailable` reason for anything that `over` maps. */
function withoutStaleReasons(base: Settings, over: Settings): Settings {
  if (!isMap(base.unavailable)) return base;
  const isMapped = (name: string): boolean =>
    [over, over.states, over.columns].some((part) => isMap(part) && part[name] != null);
  const reasons = Object.entries(base.unavailable).filter(([name]) => !isMapped(name.replace(/\..*/, '')));
  return { ...base, unavailable: Object.fromEntries(reasons) };
}

/**
 * Lays `over` on `base`: maps merge, assumptions and warnings are appended, null removes, and anything else
 * replaces.
 */
export function override(base: Settings, over: Settings): Settings {
  return mergeMaps(withoutStaleReasons(base, over), over);
}
