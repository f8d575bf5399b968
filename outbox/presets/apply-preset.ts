import { type SourceSettings, sourceSettings } from '@/contract/config/source';
import { evidenceFor, listPresets } from './evidence';
import { isMap, override, type Settings } from './override';
import { chosenVariants, fillIn, type PresetProblem, resolveParameters, type Values } from './parameters';
import { earlierPresets, findPreset, type Preset } from './preset';
import { anyMemberSchema, hasSchema } from '@/contract/config/members';

function fillInAll(node: unknown, values: Values): unknown {
  if (typeof node === 'string') return fillIn(node, values);
  if (Array.isArray(node)) return node.map((item) => fillInAll(item, values));
  if (!isMap(node)) return node;
  return Object.fromEntries(Object.entries(node).map(([name, item]) => [name, fillInAll(item, values)]));
}

function evidenceWarnings(preset: Preset, values: Values): Settings {
  const { version, evidence } = evidenceFor(preset, values);
  if (evidence === 'run') return {};
  const warning = [
    `This preset was written from the source of ${preset.library} ${version} and has not been run against the library itself. Try a few rows first.`,
  ];
  return { warnings: { replay: warning, discard: warning, purge: warning } };
}

/** What a preset says for these parameters, before a source's own settings. */
export function presetSettings(preset: Preset, values: Values): Settings {
  const layers = [preset.source, ...chosenVariants(preset, values).map(({ source }) => source)];
  return fillInAll([...layers, evidenceWarnings(preset, values)].reduce(override, {}), values) as Settings;
}

interface Applied {
  source: unknown;
  problems: PresetProblem[];
}

export function layOver(preset: Preset, source: Settings): Applied {
  const given = source.with ?? {};
  if (!isMap(given))
    return { source, problems: [{ path: ['with'], message: 'expected a map from parameters to values' }] };
  if (source.table !== undefined && (typeof source.table !== 'string' || source.table.trim() === ''))
    return { source, problems: [{ path: ['table'], message: "expected a table's name" }] };

  const isInManySchemas = isMap(source.members) && source.members.schemas !== undefined;
  const parameters =
    isInManySchemas && !hasSchema(source.table ?? '') ? { schema: anyMemberSchema, ...given } : given;
  const { values, problems } = resolveParameters(preset, parameters, source.table);
  if (problems.length > 0) return { source, problems };
  const own = { ...source, with: parameters, table: fillIn('{{table}}', values) };
  return { source: override(presetSettings(preset, values), own), problems };
}

function applyPreset(source: unknown): Applied {
  if (!isMap(source) || source.preset === undefined) return { source, problems: [] };
  const preset = findPreset(String(source.preset));
  if (preset) return layOver(preset, source);
  const message = `is not a known preset; expected one of ${listPresets()}`;
  return { source, problems: [{ path: ['preset'], message }] };
}

/** What a source, as its file has it, meant before its preset was corrected. Nothing where it would not have loaded. */
export function underEarlierPresets(source: unknown): SourceSettings[] {
  if (!isMap(source) || source.preset === undefined) return [];
  return earlierPresets(String(source.preset)).flatMap((preset) => {
    const applied = layOver(preset, source);
    return (applied.problems.length === 0 && sourceSettings.safeParse(applied.source).data) || [];
  });
}

/** A config as it was read from YAML, with each source laid over its preset. The config's schema checks the rest. */
export function applyPresets(config: unknown): { config: unknown; problems: PresetProblem[] } {
  if (!isMap(config) || !isMap(config.sources)) return { config, problems: [] };
  const applied = Object.entries(config.sources).map(([name, source]) => ({ name, ...applyPreset(source) }));
  return {
    config: { ...config, sources: Object.fromEntries(applied.map(({ name, source }) => [name, source])) },
    problems: applied.flatMap(({ name, problems }) =>
      problems.map(({ path, message }) => ({ path: ['sources', name, ...path], message })),
    ),
  };
}
