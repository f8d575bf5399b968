import { distance } from 'fastest-levenshtein';
import type { z } from 'zod';
import { configJsonSchema } from '@/server/reference/config-schema';

type Schema = z.core.JSONSchema.JSONSchema;

function settingsAt(schema: unknown, path: PropertyKey[]): string[] {
  if (typeof schema !== 'object' || schema === null) return [];
  const { anyOf = [], properties = {}, additionalProperties, items } = schema as Schema;
  const [step, ...rest] = path;
  const own =
    step === undefined
      ? Object.keys(properties)
      : settingsAt(properties[String(step)] ?? items ?? additionalProperties, rest);
  return [...own, ...anyOf.flatMap((alternative) => settingsAt(alternative, path))];
}

const plain = (name: string): string => name.toLowerCase().replace(/[\s_-]/g, '');

/** The setting that a misspelt key was probably meant to be. */
export function nearestSetting(parent: PropertyKey[], key: string): string | undefined {
  const [nearest] = settingsAt(configJsonSchema(), parent)
    .map((name) => ({ name, edits: distance(plain(name), plain(key)) }))
    .filter(({ name, edits }) => name !== key && edits <= Math.min(2, name.length - 1))
    .sort((a, b) => a.edits - b.edits);
  return nearest?.name;
}
