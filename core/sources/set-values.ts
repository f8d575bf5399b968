import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';

function fieldsOf(schema: unknown): Map<string, z.ZodType> {
  if (schema instanceof z.ZodObject) return new Map(Object.entries(schema.shape));
  if (schema instanceof z.ZodUnion) return new Map(schema.options.flatMap((option) => [...fieldsOf(option)]));
  const isWrapper =
    schema instanceof z.ZodOptional || schema instanceof z.ZodDefault || schema instanceof z.ZodPrefault;
  return isWrapper ? fieldsOf(schema.unwrap()) : new Map();
}

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Parsed settings without those that have their default, at any depth. Those named in `kept` stay even then. */
export function setValuesOf(schema: unknown, settings: unknown, kept: string[] = []): unknown {
  if (!isRecord(settings)) return settings;
  const fields = fieldsOf(schema);
  const isSet = (name: string): boolean =>
    !isDeepStrictEqual(settings[name], fields.get(name)?.safeParse(undefined).data);
  return Object.fromEntries(
    Object.keys(settings)
      .filter((name) => kept.includes(name) || isSet(name))
      .map((name) => [name, setValuesOf(fields.get(name), settings[name], kept)]),
  );
}
