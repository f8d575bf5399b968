import { distance } from 'fastest-levenshtein';
import type { z } from 'zod';
import { configJsonSchema } from '@/server/reference/config-schema';

type Schema = z.core.JSONSchema.JSONSchema;

let wholeSchema: Schema | undefined;

/** Each form that the setting at this path can have. */
function schemasAt(path: PropertyKey[], schema: unknown): Schema[] {
  if (typeof schema !== 'object' || schema === null) return [];
  const { anyOf = [], properties = {}, additionalProperties, items } = schema as Schema;
  const [step, ...rest] = path;
  const own =
    step === undefined
      ? [schema as Schema]
      : schemasAt(rest, properties[String(step)] ?? items ?? additionalProperties);
  return [...own, ...anyOf.flatMap((alternative) => schemasAt(path, alternative))];
}

const formsOf = (path: PropertyKey[]): Schema[] => schemasAt(path, (wholeSchema ??= configJsonSchema()));

export function takesNull(path: PropertyKey[]): boolean {
  return formsOf(path).some(({ type }) => [type].flat().includes('null'));
}

const plain = (name: string): string => name.toLowerCase().replace(/[\s_-]/g, '');

/** The setting that a misspelt key was probably meant to be. */
export function nearestSetting(parent: PropertyKey[], key: string): string | undefined {
  const [nearest] = formsOf(parent)
    .flatMap(({ properties = {} }) => Object.keys(properties))
    .map((name) => ({ name, edits: distance(plain(name), plain(key)) }))
    .filter(({ name, edits }) => name !== key && edits <= Math.min(2, name.length - 1))
    // Two swapped letters count as two edits, and are likelier than two others.
    .sort(
      (a, b) =>
        a.edits - b.edits || Number(b.name.length === key.length) - Number(a.name.length === key.length),
    );
  return nearest?.name;
}
