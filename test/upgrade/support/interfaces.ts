// Each public interface of a build, in the one form that `breakingChanges` compares.
import { expect } from 'vitest';
import { runCommand } from '@/test/support/console-process';

/** The schema of an object with these `{ name, schema, required }` as its properties. */
const objectOf = (fields) => ({
  type: 'object',
  properties: Object.fromEntries(fields.map(({ name, schema }) => [name, schema])),
  required: fields.filter(({ required }) => required).map(({ name }) => name),
});

export function routesOf({ paths, components }) {
  const resolved = (item) => {
    const [kind, name] = item.$ref?.split('/').slice(2) ?? [];
    return kind ? components[kind][name] : item;
  };
  const bodiesOf = (prefix, { content = { empty: {} }, required = false }) =>
    Object.entries(content).map(([type, { schema = {} }]) => ({
      name: `${prefix} ${type}`,
      schema,
      required,
    }));

  function describe({ operationId, description, security, parameters, requestBody, responses }) {
    const inputs = parameters.map(resolved).map((each) => ({ ...each, name: `${each.in} ${each.name}` }));
    return {
      fixed: { operationId, security, role: description?.match(/\w+ role( on all sources)?/)?.[0] },
      input: objectOf([...inputs, ...(requestBody ? bodiesOf('body', requestBody) : [])]),
      output: objectOf(
        Object.entries(responses).flatMap(([status, each]) => bodiesOf(status, resolved(each))),
      ),
    };
  }
  const routes = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, route]) => [`${method.toUpperCase()} ${path}`, describe(route)]),
  );
  const errors = [...components.responses.Error.description.matchAll(/([\w-]+) \((\d+)\)/g)].map(
    ([, code, status]) => [`The error ${code}`, { fixed: { status } }],
  );
  return Object.fromEntries([...routes, ...errors]);
}

export const settingsOf = (schema) => ({ 'The config': { input: schema } });

function valueOf({ variadic, argChoices, defaultValue }) {
  const one = { type: 'string', ...(argChoices && { enum: argChoices }) };
  return {
    ...(variadic ? { type: 'array', items: one } : one),
    ...(defaultValue !== undefined && { default: defaultValue }),
  };
}

function* commandsUnder(parent, command) {
  const flags = command.options.flatMap((option) =>
    [option.long, option.short].filter(Boolean).map((name) => ({
      name,
      // Commander's `required` says that the flag takes a value, and `mandatory` that it must be given.
      schema: option.required || option.optional ? valueOf(option) : { type: 'boolean' },
      required: option.mandatory,
    })),
  );
  const positional = command.arguments.map((argument, index) => ({
    name: `argument ${index + 1}`,
    schema: valueOf(argument),
    required: argument.required,
  }));
  for (const name of command.names.map((own) => `${parent} ${own}`.trim())) {
    yield [name, { input: objectOf([...flags, ...positional]) }];
    for (const child of command.commands) yield* commandsUnder(name, child);
  }
}

/** With no `command`, those of today's build. */
export async function readCommands(command = undefined) {
  const env = { NODE_OPTIONS: `--import ${new URL('print-commands.js', import.meta.url)}` };
  const { stdout, stderr } = await runCommand([], { command, env });
  expect(stderr).toBe('');
  return Object.fromEntries(commandsUnder('', JSON.parse(stdout)));
}

/** Labels whose values are the console's own, and are all in every scrape. */
const labelsWithFixedValues = ['percentile', 'status'];

export function metricsOf(scrape) {
  const metrics = [...scrape.matchAll(/^# TYPE (\w+) (\w+)$/gm)].map(([, name, type]) => {
    const series = scrape.split('\n').filter((line) => line.startsWith(`${name}{`));
    const pairs = [...series.join().matchAll(/(\w+)="([^"]*)"/g)];
    const valuesOf = (label) => pairs.filter((pair) => pair[1] === label).map((pair) => pair[2]);
    const labels = pairs.map(([, label]) => ({
      name: label,
      schema: labelsWithFixedValues.includes(label) ? { enum: valuesOf(label) } : {},
    }));
    return [name, { fixed: { type }, output: objectOf(labels) }];
  });
  return Object.fromEntries(metrics);
}
