import { z } from 'zod';
import { configSchema } from '@/contract/config/config';
import { includeSetting, takesDefaults } from '@/contract/config/files';
import { allPresets } from '@/outbox/presets/preset';

type Schema = z.core.$ZodType;

interface Setting {
  name: string;
  description: string;
  /** Its default, or that it is required. */
  note?: string;
  /** The settings under it. */
  parts: Setting[];
}

/** A schema, and each one that it wraps, down to the object or value at its core. */
function layersOf(schema: Schema): Schema[] {
  const { def } = (schema as z.core.$ZodTypes)._zod;
  if ('innerType' in def) return [schema, ...layersOf(def.innerType)];
  if (def.type === 'pipe') return [schema, ...layersOf(def.in)];
  if (def.type === 'array') return [schema, ...layersOf(def.element)];
  if (def.type !== 'record') return [schema];
  // Any other union is one setting with several forms, which its description names.
  const values = def.valueType instanceof z.ZodUnion ? def.valueType.options : [def.valueType];
  const object = values.map(layersOf).find((layers) => layers.at(-1) instanceof z.ZodObject);
  return [schema, ...(object ?? [])];
}

function noteOf(schema: Schema): string | undefined {
  const { def } = (schema as z.core.$ZodTypes)._zod;
  const value: unknown = 'defaultValue' in def ? def.defaultValue : z.globalRegistry.get(schema)?.default;
  if (value === undefined) return z.safeParse(schema, undefined).success ? undefined : 'required';
  const text = typeof value === 'object' ? Object.values(value ?? {}).join(', ') : String(value);
  return text === '' ? undefined : `\`${text}\``;
}

/** `listed` has the path under which each schema was first met, so that a shared one is described once. */
function settingsOf(shape: z.core.$ZodShape, path: string[], listed: Map<Schema, string>): Setting[] {
  const settings: Setting[] = [];
  const repeated = new Map<string, string[]>();
  for (const [name, schema] of Object.entries(shape)) {
    const layers = layersOf(schema);
    const described = layers.find((layer) => z.globalRegistry.get(layer)?.description);
    const description = described && z.globalRegistry.get(described)?.description;
    if (!description) throw new Error(`The setting ${[...path, name].join('.')} needs a .describe().`);
    const first = listed.get(described);
    if (first !== undefined) {
      repeated.set(first, [...(repeated.get(first) ?? []), name]);
      continue;
    }
    listed.set(described, path.at(-1) ?? '');
    const core = layers.at(-1);
    const parts = core instanceof z.ZodObject ? settingsOf(core.shape, [...path, name], listed) : [];
    settings.push({ name, description, note: noteOf(schema), parts });
  }
  for (const [first, names] of repeated)
    settings.push({ name: names.join('`, `'), description: `As under \`${first}\`.`, parts: [] });
  return settings;
}

function listOf(settings: Setting[], indent = ''): string {
  return settings
    .map(({ name, description, note, parts }) => {
      const line = `${indent}- \`${name}\`${note ? ` (${note})` : ''}: ${description}\n`;
      return line + listOf(parts, `${indent}  `);
    })
    .join('');
}

/** The plain settings as a list, and then a section for each that has parts. */
function sectionsOf(settings: Setting[]): string[] {
  return [
    listOf(settings.filter(({ parts }) => parts.length === 0)),
    ...settings
      .filter(({ parts }) => parts.length > 0)
      .map(({ name, description, parts }) => `### ${name}\n\n${description}\n\n${listOf(parts)}`),
  ];
}

function presetSections(): string[] {
  return [...allPresets()]
    .filter(([, { parameters }]) => Object.keys(parameters).length > 0)
    .map(([preset, { parameters }]) => {
      const settings = Object.entries(parameters).map(([name, parameter]): Setting => {
        const { type, about, required } = parameter;
        const choices = Array.isArray(type) ? ` (\`${type.join('` or `')}\`)` : '';
        // A default such as a_{{queue.text}} is shown as a_QUEUE.
        const shown = parameter.default?.replace(/\{\{(\w+)[.\w]*\}\}/g, (_, of: string) => of.toUpperCase());
        const note = required ? 'required' : shown && `\`${shown}\``;
        return { name, description: `${about}${choices}`, note, parts: [] };
      });
      return `### ${preset}\n\n${listOf(settings)}`;
    });
}

/** The text of docs/settings.md. It throws if a setting has no description. */
export function settingsPage(): string {
  const listed = new Map<Schema, string>();
  const { sources, ...top } = configSchema.shape;
  const source = layersOf(sources).at(-1) as z.ZodObject;
  const defaults = z.unknown().optional().describe('Settings that every source starts from.');
  return [
    '# Settings\n',
    '<!-- Generated from contract/config/ and outbox/presets/ by `npm run docs:settings`. -->\n',
    'These are all the settings of [the config file](configuration.md), with their defaults in brackets.\n',
    '## At the top\n',
    ...sectionsOf(settingsOf({ include: includeSetting, defaults, ...top }, [], listed)),
    '## Under each source\n',
    ...sectionsOf(settingsOf({ ...source.shape, defaults: takesDefaults }, ['sources'], listed)),
    '## Under `with`\n',
    ...presetSections(),
  ].join('\n');
}
