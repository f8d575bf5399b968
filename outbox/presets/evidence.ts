import type { SourceSettings } from '@/contract/config/source';
import { chosenVariants, resolveParameters, type Values } from './parameters';
import { allPresets, findPreset, type Preset } from './preset';

type Evidence = Pick<Preset, 'version' | 'evidence'>;

export function evidenceFor(preset: Preset, values: Values): Evidence {
  return chosenVariants(preset, values).reduce<Evidence>(
    (before, { version = before.version, evidence = before.evidence }) => ({ version, evidence }),
    preset,
  );
}

/** Whether the source's preset has been run against the real library. Null without a preset. */
export function wasPresetRun(
  settings: Partial<Pick<SourceSettings, 'preset' | 'with' | 'table'>>,
): boolean | null {
  const preset = findPreset(settings.preset);
  if (!preset) return null;
  const { values } = resolveParameters(preset, settings.with ?? {}, settings.table);
  return evidenceFor(preset, values).evidence === 'run';
}

/** The presets' names, and which of them have met their library. */
export function listPresets(): string {
  const run = [...allPresets()].flatMap(([name, { evidence, variants }]) =>
    evidence === 'run'
      ? [name]
      : variants
          .filter((variant) => variant.evidence === 'run')
          .map(({ when }) => `${name} with ${Object.entries(when).flat().join(' ')}`),
  );
  return `${[...allPresets().keys()].join(', ')}. Run against the real library: ${run.join(', ')}. The others are not run`;
}
