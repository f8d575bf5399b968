import { z } from 'zod';
import { referenceEndpoints } from '@/contract/api/reference';
import { configSchema } from '@/contract/config/config';
import { includeSetting, takesDefaults } from '@/contract/config/files';
import { defineAction } from '@/core/action';
import { listPresets } from '@/outbox/presets/evidence';

type Schema = z.core.JSONSchema.JSONSchema;

/** Loosens the schema, because an editor sees the file before `${NAME}` is filled in and before a preset is applied. */
function allowForLoading(schema: Schema): void {
  if (schema.pattern && schema.type === 'string') schema.pattern = `\\$\\{.+\\}|${schema.pattern}`;
  delete schema.format;
  if (schema.type === 'string') delete schema.minLength;
  if (schema.properties?.preset) {
    schema.properties.preset = { type: 'string', description: `One of ${listPresets()}.` };
    schema.anyOf = ['url', 'members'].flatMap((where) => [
      { required: [where, 'preset'] },
      { required: [where, 'table'] },
    ]);
    delete schema.required;
  }
}

/** Draft 7 is the one that YAML editors know best. */
function jsonSchemaOf(schema: z.ZodType): Schema {
  return z.toJSONSchema(schema, {
    target: 'draft-7',
    io: 'input',
    unrepresentable: 'any',
    override: ({ jsonSchema }) => allowForLoading(jsonSchema),
  });
}

/** A source's settings where the defaults may give the rest: none is required, and null removes one. */
function partOf({ required: _required, anyOf, properties, ...schema }: Schema): Schema {
  if (!properties) return { ...schema, ...(anyOf && { anyOf: anyOf.map(partOf) }) };
  const parts = Object.entries(properties).map(([name, property]) => [
    name,
    { anyOf: [typeof property === 'object' ? partOf(property) : {}, { type: 'null' }] },
  ]);
  return { ...schema, properties: Object.fromEntries(parts) as Schema['properties'] };
}

/** With `partial`, a source need not be whole, as in a config that has `defaults`. */
export function configJsonSchema({ partial = false } = {}): Schema {
  const { properties = {}, required: _required, ...whole } = jsonSchemaOf(configSchema);
  const ofFiles = jsonSchemaOf(z.object({ include: includeSetting, defaults: takesDefaults })).properties;
  const sources = properties.sources as Schema;
  const own = sources.additionalProperties as Schema;
  const source: Schema = { ...own, properties: { ...own.properties, defaults: ofFiles?.defaults ?? {} } };
  return {
    title: 'Outbox Console config',
    ...whole,
    properties: {
      include: ofFiles?.include ?? {},
      defaults: partOf(own),
      ...properties,
      sources: { ...sources, additionalProperties: partial ? partOf(source) : source },
    },
  };
}

export const getConfigSchema = defineAction(referenceEndpoints.getConfigSchema, async () =>
  configJsonSchema(),
);
