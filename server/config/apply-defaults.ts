import { takesDefaults } from '@/contract/config/files';
import { flag } from '@/contract/config/values';
import { applyPresets } from '@/outbox/presets/apply-preset';
import { isMap, override, type Settings } from '@/outbox/presets/override';
import type { ConfigProblem } from './config-problems';
import { takesNull } from './settings-at';

/** These describe one kind of table, so they mean nothing beside another preset. */
const mapping = [
  ...['preset', 'with', 'table', 'where', 'key', 'columns', 'states', 'relay', 'replay', 'discard'],
  ...['neverTried', 'markedForReplay', 'unavailable', 'assumptions', 'openQuestions'],
];
/** On a read-only source, these would only be reported as failing. */
const needWriting = ['retention', 'autoReplay', 'allow'];
const ownOnly = ['renamedFrom', 'members', 'defaults'];

const without = (settings: Settings, names: string[]): Settings =>
  Object.fromEntries(Object.entries(settings).filter(([name]) => !names.includes(name)));

/** `base` without the values for which `isTaken` holds of what `over` has in their place. */
function prune(
  base: Settings,
  over: Settings,
  isTaken: (value: unknown, path: string[]) => boolean,
  at: string[] = [],
): Settings {
  return Object.fromEntries(
    Object.entries(base).flatMap(([name, value]) => {
      const [other, path] = [over[name], [...at, name]];
      if (isMap(value) && isMap(other)) return [[name, prune(value, other, isTaken, path)]];
      return other !== undefined && isTaken(other, path) ? [] : [[name, value]];
    }),
  );
}

/** What is left of the defaults beside a preset that the source names itself. */
function beneathPreset(defaults: Settings, own: Settings): Settings {
  const { config } = applyPresets({ sources: { own } }) as { config: { sources: { own: Settings } } };
  // Warnings add up, and a null of the source's own needs the default that it removes.
  const isTaken = (value: unknown, [name]: string[]): boolean => value !== null && name !== 'warnings';
  return prune(without(defaults, mapping), config.sources.own, isTaken);
}

function inheritedBy(own: Settings, defaults: Settings): Settings {
  const hasOtherPreset = own.preset !== undefined && own.preset !== defaults.preset;
  let inherited = defaults;
  if (own.preset === null) inherited = { ...without(defaults, mapping), preset: defaults.preset };
  else if (hasOtherPreset) inherited = beneathPreset(defaults, own);
  // `cron: null` and the like are values, which must not give way to the built-in default.
  return prune(inherited, own, (value, path) => value === null && takesNull(['sources', '', ...path]));
}

function depthIn(value: unknown, [step, ...rest]: PropertyKey[]): number {
  const has = step !== undefined && typeof value === 'object' && value !== null && Object.hasOwn(value, step);
  return has ? 1 + depthIn((value as Record<PropertyKey, unknown>)[step], rest) : 0;
}

export interface WithDefaults {
  config: Settings;
  problems: ConfigProblem[];
  /** Whether a source has the setting at this path from the defaults. */
  isInherited(source: string, path: PropertyKey[]): boolean;
}

/** A config as it was read from YAML, with each source laid over `defaults`. The config's schema checks the rest. */
export function applyDefaults({ defaults: given, ...config }: Settings): WithDefaults {
  const defaults = isMap(given) ? given : {};
  const problems: ConfigProblem[] = ownOnly
    .filter((name) => name in defaults)
    .map((name) => ({ path: ['defaults', name], message: 'cannot be a default; set it on a source' }));
  if (given != null && !isMap(given))
    problems.push({ path: ['defaults'], message: "expected a map of a source's settings" });

  const layers = new Map<string, { own: Settings; inherited: Settings }>();
  function apply(name: string, source: unknown): unknown {
    // A name with nothing under it takes everything from the defaults.
    if (!isMap(source) && !(source === null && isMap(given))) return source;
    const { defaults: wanted, ...own } = source ?? ({} as Settings);
    const takes = takesDefaults.safeParse(wanted);
    if (!takes.success)
      problems.push({ path: ['sources', name, 'defaults'], message: 'expected true or false' });
    if (!takes.data || !isMap(given)) return own;

    let inherited = inheritedBy(own, defaults);
    if (!flag.safeParse(own.writable === undefined ? defaults.writable : own.writable).data)
      inherited = without(
        inherited,
        needWriting.filter((setting) => own[setting] === undefined),
      );
    layers.set(name, { own, inherited });
    return override(inherited, own);
  }

  if (isMap(config.sources))
    config.sources = Object.fromEntries(
      Object.entries(config.sources).map(([name, source]) => [name, apply(name, source)]),
    );
  return {
    config,
    problems,
    isInherited: (source, path) =>
      depthIn(layers.get(source)?.inherited, path) > depthIn(layers.get(source)?.own, path),
  };
}
