// It comes from the presets' own files, so it takes no source and no `Outbox`.
export { wasPresetRun } from './presets/evidence';
