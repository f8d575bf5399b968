import { isDeepStrictEqual } from 'node:util';

const lowerBounds = ['minimum', 'exclusiveMinimum', 'minLength', 'minItems', 'minProperties'];
const upperBounds = ['maximum', 'exclusiveMaximum', 'maxLength', 'maxItems', 'maxProperties'];
/** A change in one of these counts as breaking, since nothing here can tell that it is harmless. */
const opaqueKeywords = ['pattern', 'format', 'multipleOf', 'allOf', 'not', 'prefixItems', '$ref'];
const nestedKeywords = ['items', 'additionalProperties', 'propertyNames'];

const show = (value) => JSON.stringify(value) ?? 'none';

/** A union as a list of schemas that have one type each. */
function variantsOf(schema) {
  const { anyOf, oneOf, const: only, ...rest } = schema === true ? {} : schema;
  const members = anyOf ?? oneOf;
  if (members) return members.flatMap((member) => variantsOf({ ...rest, ...member }));
  return [rest.type].flat().map((type) => ({ ...rest, type, ...(only !== undefined && { enum: [only] }) }));
}

const includesType = (wide, narrow) =>
  wide.type === undefined ||
  wide.type === narrow.type ||
  (wide.type === 'number' && narrow.type === 'integer');

/** What the released schema accepted, and today's refuses. */
function* narrowings(released, today) {
  for (const name of today.required ?? [])
    if (!released.required?.includes(name)) yield `now requires ${name}`;
  if (today.enum && !released.enum) yield `now takes only ${show(today.enum)}`;
  if (today.additionalProperties === false && released.additionalProperties !== false)
    yield 'now refuses unknown properties';
  for (const keyword of lowerBounds)
    if (today[keyword] > (released[keyword] ?? -Infinity)) yield `has a higher ${keyword}`;
  for (const keyword of upperBounds)
    if (today[keyword] < (released[keyword] ?? Infinity)) yield `has a lower ${keyword}`;
}

/** What the released schema promised to a reader, and today's does not. */
function* lostPromises(released, today) {
  for (const name of released.required ?? [])
    if (today.properties?.[name] && !today.required?.includes(name)) yield `may now lack ${name}`;
}

/** A list whose default is every one of its values. That goes on meaning the same when a value is added. */
const defaultsToAll = (schema) =>
  !!schema.items?.enum && isDeepStrictEqual(schema.default, schema.items.enum);

function* changesOfVariant(released, today, side, path) {
  const own = [...(side === 'input' ? narrowings : lostPromises)(released, today)];
  for (const value of released.enum ?? [])
    if (today.enum && !today.enum.includes(value)) own.push(`has lost the value ${show(value)}`);
  const restricted = side === 'input' ? today : released;
  const mustStay = [
    ...opaqueKeywords.filter((keyword) => keyword in restricted),
    ...(side === 'input' && 'default' in released && ![released, today].every(defaultsToAll)
      ? ['default']
      : []),
  ];
  for (const keyword of mustStay)
    if (!isDeepStrictEqual(released[keyword], today[keyword]))
      own.push(`has changed its ${keyword} from ${show(released[keyword])} to ${show(today[keyword])}`);
  yield* own.map((change) => `${path} ${change}`);

  for (const [name, schema] of Object.entries(released.properties ?? {}))
    yield* changesOfSchema(schema, today.properties?.[name], side, `${path} > ${name}`);
  for (const keyword of nestedKeywords)
    if (typeof restricted[keyword] === 'object' && released[keyword] !== false)
      yield* changesOfSchema(released[keyword] ?? {}, today[keyword] ?? {}, side, `${path} > *`);
}

function* changesOfSchema(released, today, side, path) {
  if (!today) return yield `${path} is gone`;
  const [before, now] = [variantsOf(released), variantsOf(today)];
  for (const variant of before) {
    // Of a union's members, the one that differs least is taken to be its successor.
    const [fewest] = now
      .filter((other) => includesType(other, variant))
      .map((other) => [...changesOfVariant(variant, other, side, path)])
      .sort((a, b) => a.length - b.length);
    yield* fewest ?? [`${path} can no longer be of type ${variant.type ?? 'any'}`];
  }
  if (side === 'output')
    for (const variant of now)
      if (!before.some((other) => includesType(other, variant)))
        yield `${path} can now be of type ${variant.type ?? 'any'}`;
}

/**
 * A sentence for each change that could break a user of the release. Both arguments map the name of a route, command
 * or metric to the JSON Schemas of its `input` and `output`, and to `fixed`, the facts that must not change at all.
 */
export function breakingChanges(released, today) {
  const changes = Object.entries(released).flatMap(([name, entry]) => {
    if (!today[name]) return `${name} is gone`;
    const changedFacts = Object.entries(entry.fixed ?? {})
      .filter(([fact, value]) => !isDeepStrictEqual(value, today[name].fixed[fact]))
      .map(
        ([fact, value]) =>
          `${name} has changed its ${fact} from ${show(value)} to ${show(today[name].fixed[fact])}`,
      );
    const changedSchemas = ['input', 'output']
      .filter((side) => entry[side])
      .flatMap((side) => [...changesOfSchema(entry[side], today[name][side], side, `${name} ${side}`)]);
    return [...changedFacts, ...changedSchemas];
  });
  return [...new Set(changes)];
}
