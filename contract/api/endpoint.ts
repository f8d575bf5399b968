import { z } from 'zod';
import type { Role } from '@/contract/roles';

export const apiPrefix = '/api/v1';

/** Declared once: the handler, the client and the role test all derive from it. */
export interface Endpoint<Input extends z.ZodObject = z.ZodObject, Output extends z.ZodType = z.ZodType> {
  method: 'GET' | 'POST' | 'DELETE';
  /** Under `apiPrefix`. `{name}` takes the input field of that name. */
  path: string;
  /** The least role that may call it. */
  access: Role | 'public';
  /** It reaches beyond any one source, so a role that is limited to some may not call it. */
  allSources?: true;
  /** The setting under its source's `approval` that can let a lesser role call it. */
  accessSetting?: 'breakGlass';
  summary: string;
  /** Arrays in the body that reach the action as their JSON text, because parsing them would round numbers. */
  verbatim?: [parent: string, key: string][];
  /** Path parameters, together with the query of a GET or the JSON body of anything else. */
  input: Input;
  output: Output;
}

export type InputOf<E extends Endpoint> = z.input<E['input']>;
export type ParsedInputOf<E extends Endpoint> = z.output<E['input']>;
export type OutputOf<E extends Endpoint> = z.output<E['output']>;

export function endpoint<Input extends z.ZodObject, Output extends z.ZodType>(
  declaration: Endpoint<Input, Output>,
): Endpoint<Input, Output> {
  return declaration;
}

/** The output of an endpoint that answers with a file instead of JSON. */
export interface Download {
  filename: string;
  contentType: string;
  chunks: AsyncIterable<string | Uint8Array> | Iterable<string | Uint8Array>;
}
export const download = z.custom<Download>().meta({ download: true });

export function isDownloadEndpoint({ output }: Endpoint): boolean {
  return output.meta()?.download === true;
}

/** The output of an endpoint that a browser visits, and that sends it on. */
export const redirect = z.object({ location: z.string() }).meta({ redirect: true });

export function isRedirectEndpoint({ output }: Endpoint): boolean {
  return output.meta()?.redirect === true;
}

/** PostgreSQL cannot hold or compare a NUL. */
export const text = z.string().refine((value) => !value.includes('\0'), 'must not hold a NUL character');

export const reason = text.trim().min(1, 'say why').max(2000);

export const paging = {
  limit: z.coerce.number<number>().int().min(1).max(1000).default(50),
  cursor: text.max(4000).optional(),
};

/** For a list whose cursor is a number from the store. */
export const numberedPaging = {
  limit: paging.limit,
  cursor: z
    .string()
    .regex(/^\d{1,15}$/, 'is not a cursor of this list')
    .optional(),
};

export function pageOf<Item extends z.ZodType>(
  item: Item,
): z.ZodObject<{ items: z.ZodArray<Item>; nextCursor: z.ZodNullable<z.ZodString> }> {
  return z.object({ items: z.array(item), nextCursor: z.string().nullable() });
}

/** The path, query and body that carry an input. */
export function requestOf<E extends Endpoint>(target: E, input: InputOf<E>): { url: string; body?: string } {
  const rest = new Map(Object.entries(input).filter(([, value]) => value !== undefined));
  const path = target.path.replace(/\{(\w+)\}/g, (_, name: string) => {
    const value = String(rest.get(name));
    rest.delete(name);
    return encodeURIComponent(value);
  });
  if (target.method !== 'GET')
    return { url: apiPrefix + path, body: JSON.stringify(Object.fromEntries(rest)) };
  const query = new URLSearchParams([...rest].map(([name, value]) => [name, String(value)])).toString();
  return { url: apiPrefix + path + (query && `?${query}`) };
}

/** An object with no more than `most` entries. */
export function recordOf<Value extends z.ZodType>(
  key: z.ZodString,
  value: Value,
  most: number,
): z.ZodRecord<z.ZodString, Value> {
  return z
    .record(key, value)
    .refine((record) => Object.keys(record).length <= most, `expected at most ${most} entries`)
    .meta({ maxProperties: most });
}
