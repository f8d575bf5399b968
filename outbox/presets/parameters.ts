import { plainColumnName } from '@/contract/config/mapped-fields';
import { duration } from '@/contract/duration';
import { quoteName } from '@/outbox/postgres/sql';
import type { Parameter, Preset, Variant } from './preset';

export interface PresetProblem {
  /** The path of the setting, starting inside the source. */
  path: string[];
  message: string;
}

/** A parameter's value as `{{name.text}}` and as `{{name}}` give it. */
interface Value {
  text: string;
  sql: string;
  /** `sql` is an array. */
  isList?: boolean;
}
export type Values = Map<string, Value>;

/** An escape string reads the same whatever `standard_conforming_strings` is. */
export function quoteLiteral(text: string): string {
  const quoted = `'${text.replaceAll("'", "''")}'`;
  return text.includes('\\') ? `E${quoted.replaceAll('\\', '\\\\')}` : quoted;
}

function sqlFor(type: Parameter['type'], text: string): string | undefined {
  if (text.includes('\0')) return undefined;
  if (Array.isArray(type)) return type.includes(text) ? quoteLiteral(text) : undefined;
  if (type === 'text' || type === 'texts') return quoteLiteral(text);
  if (type === 'name') return text === '' ? undefined : quoteName(text);
  if (type === 'count') return /^\d{1,9}$/.test(text) ? text : undefined;
  const { data: milliseconds } = duration.safeParse(text);
  return milliseconds === undefined ? undefined : `interval '${milliseconds / 1000} seconds'`;
}

function valueOf(type: Parameter['type'], given: unknown): Value | undefined {
  if (type === 'texts' && Array.isArray(given)) {
    const items = given.flatMap((item) => valueOf('text', item) ?? []);
    if (items.length < given.length) return undefined;
    if (items.length < 2) return items[0];
    const joined = (form: 'text' | 'sql'): string => items.map((item) => item[form]).join(', ');
    return { text: joined('text'), sql: `array[${joined('sql')}]`, isList: true };
  }
  if (!['string', 'number', 'boolean'].includes(typeof given)) return undefined;
  const sql = sqlFor(type, String(given));
  return sql === undefined ? undefined : { text: String(given), sql };
}

function expectation({ type, about }: Parameter): string {
  const kinds = {
    text: 'text',
    texts: 'text, or a list of texts',
    name: 'a name',
    count: 'a whole number',
    duration: 'a duration such as 7d',
  };
  return `expected ${Array.isArray(type) ? type.join(' or ') : kinds[type]}: ${about}`;
}

export function fillIn(template: string, values: Values): string {
  return template.replace(/\{\{(\w+)(?:\.(text|literal|any|all))?\}\}/g, (_, name: string, form?: string) => {
    const value = values.get(name);
    if (!value) throw new Error(`A preset uses {{${name}}} where it is not set.`);
    if (form === undefined) return value.sql;
    if (form === 'any' || form === 'all') return value.isList ? `${form}(${value.sql})` : value.sql;
    return form === 'text' ? value.text : quoteLiteral(value.text);
  });
}

/** The parts of `schema.table`, as the catalog spells them. */
export function nameParts(table: string): string[] {
  const parts = table.match(/"(?:[^"]|"")+"|[^."\s]+/g) ?? [];
  return parts.map((part) => plainColumnName(part) ?? part);
}

function parametersOf(preset: Preset): Map<string, Parameter> {
  const schema: Parameter = {
    type: 'name',
    about: "the schema of the library's tables",
    default: preset.schema,
    required: false,
  };
  return new Map(Object.entries({ schema, ...preset.parameters }));
}

/** The source's own `table` if it has one, or else the preset's. */
function tableValue(preset: Preset, values: Values, table: string | undefined): Value | undefined {
  if (table !== undefined) {
    const parts = nameParts(table);
    // A bare name is left to the search path only where no other schema is known.
    const inSchema = parts.length === 1 && values.get('schema')?.text !== 'public';
    return {
      text: parts.at(-1) ?? table,
      sql: inSchema ? `${fillIn('{{schema}}', values)}.${table}` : table,
    };
  }
  const name = chosenVariants(preset, values).find((variant) => variant.table)?.table ?? preset.table;
  if (name === undefined) return undefined;
  const text = fillIn(name, values);
  return { text, sql: `${fillIn('{{schema}}', values)}.${quoteName(text)}` };
}

/** Checks what `with` gives and adds the defaults. The messages never quote a value. */
export function resolveParameters(
  preset: Preset,
  given: Record<string, unknown>,
  table: string | undefined,
): { values: Values; problems: PresetProblem[] } {
  const parameters = parametersOf(preset);
  const own: Record<string, unknown> = { schema: nameParts(table ?? '').at(-2), ...given };
  const values: Values = new Map();
  const problems = Object.keys(given)
    .filter((name) => !parameters.has(name))
    .map((name) => ({
      path: ['with', name],
      message: `is not a parameter of this preset; expected one of ${[...parameters.keys()].join(', ')}. Settings such as \`table\` go beside \`preset\``,
    }));
  for (const [name, parameter] of parameters) {
    // A default can refer to earlier parameters, so it is skipped if any of them was invalid.
    const fallback = problems.length === 0 ? parameter.default : undefined;
    const value = own[name] ?? (fallback && fillIn(fallback, values));
    if (value === undefined && !parameter.required) continue;
    const checked = valueOf(parameter.type, value);
    if (checked) values.set(name, checked);
    else problems.push({ path: ['with', name], message: expectation(parameter) });
  }
  if (problems.length > 0) return { values, problems };

  const main = tableValue(preset, values, table);
  if (main) values.set('table', main);
  else problems.push({ path: ['table'], message: `expected the name of your ${preset.library} table` });
  return { values, problems };
}

export function chosenVariants({ variants }: Preset, values: Values): Variant[] {
  return variants.filter(
    ({ when, given }) =>
      (given === undefined || values.has(given)) &&
      Object.entries(when).every(([name, text]) => (values.get(name)?.text ?? null) === text),
  );
}
