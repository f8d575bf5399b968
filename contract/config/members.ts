import { z } from 'zod';
import { postgresUrl } from './values';

const shardName = z
  .string()
  .regex(/^[\p{L}\p{N}_-]{1,40}$/u, 'expected a name of letters, digits, dashes and underscores');

/** Makes a source a group, with a member for each schema, for each shard, or for each schema of each shard. */
export const membersSettings = z
  .strictObject({
    schemas: z
      .string({ error: "expected a pattern such as 't_*'" })
      .min(1, "expected a pattern such as 't_*'")
      .optional()
      .describe('A pattern for schemas, with `*` and `?`.'),
    urls: z
      .record(shardName, postgresUrl, { error: 'expected a map from names to PostgreSQL URLs' })
      .refine((urls) => Object.keys(urls).length > 0, 'expected at least one name with its URL')
      .optional()
      .describe("The shards' URLs by name, in place of `url`."),
  })
  .refine(
    ({ schemas, urls }) => schemas !== undefined || urls !== undefined,
    'expected schemas, urls or both',
  );
export type MembersSettings = z.infer<typeof membersSettings>;

/** YAML reads `tier: 1` as a number and `pci: true` as a switch. */
export const labelsSettings = z.record(
  z
    .string()
    .regex(
      /^[\p{L}_][\p{L}\p{N}_./-]{0,62}$/u,
      'expected a name of letters, digits, dots, dashes and underscores',
    ),
  z.union([z.string().min(1).max(200), z.number().transform(String), z.boolean().transform(String)], {
    error: 'expected a text of at most 200 characters',
  }),
  { error: 'expected a map from names to values' },
);

/** What a preset's SQL has in place of the schema, until a member's is known. */
export const anyMemberSchema = '<member>';

export function schemaMatcher(pattern: string): (schema: string) => boolean {
  const source = pattern
    .replace(/[$()+.[\\\]^{|}]/g, '\\$&')
    .replaceAll('?', '.')
    .replace(/\*+/g, '.*');
  const expression = new RegExp(`^${source}$`, 'su');
  return (schema) => expression.test(schema);
}

/** Whether a member of the group could have this name, without the group's name before it. */
export function mayBeMember({ schemas, urls }: MembersSettings, member: string): boolean {
  if (schemas === undefined) return Object.hasOwn(urls ?? {}, member);
  const matches = schemaMatcher(schemas);
  if (!urls) return matches(member);
  const [shard = '', schema] = member.split(/\.(.*)/s);
  return Object.hasOwn(urls, shard) && schema !== undefined && matches(schema);
}

/** Whether a table's name, as SQL, starts with a schema. */
export function hasSchema(table: string): boolean {
  return table.replace(/"(?:[^"]|"")*"/g, '').includes('.');
}
