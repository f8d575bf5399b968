import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { parse } from 'yaml';
import { z } from 'zod';

const scalar = z.union([z.string(), z.number(), z.boolean()]).transform(String);
const pattern = z.string().transform((text) => new RegExp(text, 'i'));
const columnNames = z.array(z.string());
const settings = z.record(z.string(), z.unknown()).default({});

const parameter = z.strictObject({
  /** Decides which values are accepted, and how one is quoted in SQL. A list is a choice. */
  type: z.union([z.enum(['text', 'texts', 'name', 'count', 'duration']), z.array(scalar)]),
  about: z.string(),
  default: scalar.optional(),
  required: z.boolean().default(false),
});
export type Parameter = z.infer<typeof parameter>;

/** Whether a test has the real library fail messages and deliver their replay, or the preset rests on its source alone. */
const evidence = z.enum(['run', 'read']);

const variant = z.strictObject({
  /** The values that these parameters must have; null for one that is not set. */
  when: z.record(z.string(), scalar.nullable()).default({}),
  /** A parameter that must be set, to any value. */
  given: z.string().optional(),
  /** Further columns of the main table. A table that has them is recognized as this variant. */
  columns: columnNames.optional(),
  table: z.string().optional(),
  /** In place of the preset's. */
  version: z.string().optional(),
  evidence: evidence.optional(),
  /** What `init` asks the reader to fill in. */
  ask: z.string().optional(),
  /** A SQL condition under which these parameters are probably wrong, and what the doctor then says. */
  doubt: z.strictObject({ if: z.string(), say: z.string() }).optional(),
  source: settings,
});
export type Variant = z.infer<typeof variant>;

const sideTable = z.strictObject({
  name: pattern,
  columns: columnNames,
  /** Completes "This table holds ...". */
  holds: z.string(),
});

/**
 * A file of this folder. In its SQL and sentences, `{{queue}}` is a parameter quoted for its type, `{{queue.text}}` is
 * it as written, `{{queue.literal}}` is a string literal, and `{{table}}` is the source's table. A `texts` parameter
 * may be a list, so compare it with `= {{queue.any}}` or `<> {{queue.all}}`.
 */
const presetFile = z.strictObject({
  library: z.string(),
  /** The version whose source the preset was checked against. */
  version: z.string(),
  evidence,
  schema: z.string().default('public'),
  /** The table's default name, unquoted. Absent where each application chooses its own. */
  table: z.string().optional(),
  columns: columnNames.default([]),
  parameters: z.record(z.string(), parameter).default({}),
  recognize: z
    .strictObject({
      /** A table with such a column belongs to something else. */
      unlessColumn: pattern.optional(),
      /** So does a table for which this SQL condition holds. */
      unless: z.string().optional(),
      /** Each row holds the parameters of one source. */
      query: z.string().optional(),
      /** What the query takes for granted. */
      notes: z.array(z.string()).default([]),
    })
    .prefault({}),
  sideTables: z.array(sideTable).default([]),
  source: settings,
  variants: z.array(variant).default([]),
});
export type Preset = z.infer<typeof presetFile>;

function presetsFolder(): string {
  // Not imported, or Next's bundler would replace the path with a module id of its own.
  const { createRequire } = process.getBuiltinModule('node:module');
  const packageFile = createRequire(import.meta.url).resolve('outbox-console/package.json');
  return path.join(path.dirname(packageFile), 'outbox', 'presets');
}

type PresetReaders = Map<string, () => Preset>;

/** Each file is read when it is first needed, since parsing them all would slow every start. */
function readersIn(folder: string): PresetReaders {
  const files = readdirSync(folder).filter((file) => file.endsWith('.yaml'));
  return new Map(
    files.sort().map((file) => {
      let preset: Preset | undefined;
      const read = (): Preset =>
        (preset ??= presetFile.parse(parse(readFileSync(path.join(folder, file), 'utf8'))));
      return [path.basename(file, '.yaml'), read];
    }),
  );
}

function readAll(readers: PresetReaders): Map<string, Preset> {
  return new Map([...readers].map(([name, read]) => [name, read()]));
}

export function readPresets(folder: string): Map<string, Preset> {
  return readAll(readersIn(folder));
}

let current: PresetReaders | undefined;
const currentReaders = (): PresetReaders => (current ??= readersIn(presetsFolder()));

export function findPreset(name = ''): Preset | undefined {
  return currentReaders().get(name)?.();
}

export function allPresets(): ReadonlyMap<string, Preset> {
  return readAll(currentReaders());
}

let releases: PresetReaders[] | undefined;

/** The mappings that this preset had in earlier releases, where they differ from today's. */
export function earlierPresets(name: string): Preset[] {
  const folder = path.join(presetsFolder(), 'earlier');
  releases ??= readdirSync(folder).map((release) => readersIn(path.join(folder, release)));
  return releases.flatMap((release) => release.get(name)?.() ?? []);
}
