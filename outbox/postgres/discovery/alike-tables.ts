import { schemaMatcher } from '@/contract/config/members';
import { memberNames } from '@/contract/member-names';
import { countOf } from '@/contract/wording';
import type { DiscoveredOutbox } from '@/outbox/discovery';
import type { Transaction } from '@/outbox/postgres/connection';
import { groupSchemas } from './schema-patterns';
import { type Shape, shapesNamed } from './shapes';

/** Tables of one name and shape, in the schemas that the pattern matches. */
export interface AlikeTables {
  pattern: string;
  shapes: Shape[];
}

/** Reading more in one transaction would hold too many locks. */
const mostSampled = 50;

export const columnsKeyOf = (shape: Shape | undefined): unknown =>
  shape && [shape.name, shape.hidesRows, shape.columns.map(({ name, kind }) => `${name} ${kind}`).sort()];

/** `keyOf` gives what must be the same for one mapping to fit. A sentence says why other such tables are no group. */
export async function findAlikeTables(
  transaction: Transaction,
  shapes: Shape[],
  keyOf: (shape: Shape) => unknown,
): Promise<{ groups: AlikeTables[]; sentences: string[] }> {
  const byKey = new Map<string, Shape[]>();
  for (const shape of shapes) {
    const key = JSON.stringify(keyOf(shape));
    byKey.set(key, [...(byKey.get(key) ?? []), shape]);
  }
  const groups: AlikeTables[] = [];
  const sentences: string[] = [];
  for (const alike of [...byKey.values()].filter(({ length }) => length > 1)) {
    const { name } = alike[0] as Shape;
    const schemas = alike.map(({ schema }) => schema);
    const namesakes = (await shapesNamed(transaction, name)).filter((shape) => shape.name === name);
    const unlike = namesakes.map(({ schema }) => schema).filter((schema) => !schemas.includes(schema));
    const found = groupSchemas(schemas, unlike);
    for (const { pattern, schemas } of found.groups)
      groups.push({ pattern, shapes: alike.filter(({ schema }) => schemas.includes(schema)) });
    for (const { pattern, schemas } of found.unmatched) {
      const inTheWay = unlike.filter(schemaMatcher(pattern));
      if (inTheWay.length > 0)
        sentences.push(
          `The tables ${name} in ${memberNames(schemas)} are alike, but are no group: ${pattern} also matches ${memberNames(inTheWay)}, where that table is different or was not asked for. If one mapping fits them all, keep one source with members: { schemas: '${pattern}' } and no schema in its table.`,
        );
    }
  }
  return { groups, sentences };
}

/** The other tables whose rows count as evidence for the first one's mapping, spread over the group. */
export function sampledBeside(first: Shape, { shapes }: AlikeTables): Shape[] {
  const others = shapes.filter((shape) => shape.oid !== first.oid && shape.grants.length === 0);
  const every = Math.ceil(others.length / mostSampled);
  return others.filter((_, index) => index % every === 0);
}

function schemaPrefixOf({ qualified }: Shape): string {
  return /^(?:"(?:[^"]|"")*"|[^.]*)\./.exec(qualified)?.[0] ?? '';
}

/** What was found of one table, said of its whole group: names lose their schema, and so resolve in each member's own. */
export function asGroup(
  outbox: DiscoveredOutbox,
  shape: Shape,
  { pattern, shapes }: AlikeTables,
  label?: string,
): DiscoveredOutbox {
  const prefix = schemaPrefixOf(shape);
  const qualifier = new RegExp(
    `(?<![\\p{L}\\p{N}_$'"])${prefix.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&')}`,
    'gu',
  );
  const unqualified = <Part>(part: Part): Part =>
    JSON.parse(JSON.stringify(part), (_, value: unknown) =>
      typeof value === 'string' ? value.replace(qualifier, '') : value,
    ) as Part;
  const sampled = 1 + (shape.alike?.length ?? 0);
  const fromSome = `The mapping comes from the rows of ${sampled} of the ${countOf(shapes.length, 'table')}. The doctor checks it against each.`;
  return {
    ...outbox,
    table: `${shape.qualified.slice(prefix.length)} in the schemas ${pattern}`,
    members: shapes.map(({ schema }) => schema),
    nameParts: [pattern.replace(/[*?]/g, ''), shape.name, label].filter((part): part is string => !!part),
    settings: { ...unqualified(outbox.settings), members: { schemas: pattern } },
    notes: [
      ...unqualified(outbox.notes),
      ...(sampled < shapes.length && !outbox.library ? [{ text: fromSome }] : []),
    ],
    proposals: unqualified(outbox.proposals),
    grants: [
      ...new Set(
        shapes.flatMap((one) =>
          outbox.grants.map((grant) => grant.replace(qualifier, () => schemaPrefixOf(one))),
        ),
      ),
    ],
  };
}
