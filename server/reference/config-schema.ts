import { z } from 'zod';
import { referenceEndpoints } from '@/contract/api/reference';
import { configSchema } from '@/contract/config/config';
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
    schema.anyOf = [{ required: ['url', 'preset'] }, { required: schema.required }];
    delete schema.required;
  }
}

/** Draft 7 is the one that YAML editors know best. */
export function configJsonSchema(): Schema {
  return {
    title: 'Outbox Console config',
    ...z.toJSONSchema(configSchema, {
      target: 'draft-7',
      io: 'input',
      unrepresentable: 'any',
      override: ({ jsonSchema }) => allowForLoading(jsonSchema),
    }),
  };
}

export const getConfigSchema = defineAction(referenceEndpoints.getConfigSchema, async () =>
  configJsonSchema(),
);
