import { schemaMatcher } from '@/contract/config/members';

export interface SchemaGroup {
  pattern: string;
  schemas: string[];
}

const leastMembers = 3;
/** A few schemas whose names have nothing in common are more likely services than tenants. */
const leastUnrelatedMembers = 10;

function sharedStart(texts: string[]): string {
  return texts.reduce((shared, text) => {
    const characters = [...shared];
    const differs = characters.findIndex((character, index) => [...text][index] !== character);
    return differs < 0 ? shared : characters.slice(0, differs).join('');
  });
}

/** `t_` of `t_07`, and `shard` of `shard12`. */
const stemOf = (schema: string): string => /^[^\d_*?-]+(?:[_-]|(?=\d))/u.exec(schema)?.[0] ?? '';

/** `_outbox` of `acme_outbox`. */
const endingOf = (schema: string): string => /[_-][^\d_*?-]+$/u.exec(schema)?.[0] ?? '';

/** The widest first, so that later schemas are found: `t_*` before `t_0*`. */
function patternsFor(schemas: string[], start: string, end: string): string[] {
  const shared = sharedStart(schemas).replace(/[*?].*/s, '');
  const starts = Array.from({ length: shared.length - start.length + 1 }, (_, more) =>
    shared.slice(0, start.length + more),
  );
  const lengths = new Set(schemas.map((schema) => [...schema].length));
  const [length = 0] = lengths;
  const fixed = lengths.size === 1 && start ? [start + '?'.repeat(length - [...start].length)] : [];
  const isAtBreak = (one: string): boolean => one === start || /[_-]$/.test(one);
  return [
    ...starts.filter(isAtBreak).map((one) => `${one}*${end}`),
    ...fixed,
    ...starts.map((one) => `${one}*${end}`),
  ];
}

/**
 * Patterns for the schemas whose tables are alike. `unlike` have another table of the same name, and no pattern matches one
 * of those. `unmatched` would have been groups, but for that.
 */
export function groupSchemas(
  alike: string[],
  unlike: string[],
): { groups: SchemaGroup[]; unmatched: SchemaGroup[] } {
  const groups: SchemaGroup[] = [];
  const unmatched: SchemaGroup[] = [];
  let left = alike;

  function take(schemas: string[], start: string, end: string): void {
    const others = [...unlike, ...alike.filter((schema) => !schemas.includes(schema))];
    const patterns = patternsFor(schemas, start, end);
    const pattern = patterns.find(
      (one) => schemas.every(schemaMatcher(one)) && !others.some(schemaMatcher(one)),
    );
    if (pattern === undefined) return void unmatched.push({ pattern: `${start}*${end}`, schemas });
    groups.push({ pattern, schemas });
    left = left.filter((schema) => !schemas.includes(schema));
  }

  for (const partOf of [stemOf, endingOf]) {
    for (const part of new Set(left.map(partOf))) {
      const schemas = left.filter((schema) => partOf(schema) === part);
      if (part && schemas.length >= leastMembers)
        take(schemas, partOf === stemOf ? part : '', partOf === stemOf ? '' : part);
    }
  }
  // Among many tenants with names of their own, a few may start alike by chance.
  if (left.length >= leastUnrelatedMembers && unlike.length === 0)
    return { groups: [{ pattern: '*', schemas: alike }], unmatched: [] };
  return {
    groups,
    unmatched: unmatched.filter(({ schemas }) => schemas.every((schema) => left.includes(schema))),
  };
}
