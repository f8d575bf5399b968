import type { z } from 'zod';
import { invalidFields } from '@/contract/errors';
import { countOf } from '@/contract/wording';
import type { Endpoint, ParsedInputOf } from './endpoint';

const mostProblems = 5;

const typeNames: Record<string, string> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
};

const formatNames: Record<string, string> = {
  uuid: 'an id, such as 3f2b8c1e-7a4d-4e6b-9c05-1d2e3f4a5b6c',
  datetime: 'a time with its zone, such as 2026-01-31T09:30:00Z',
};

/** `use at most 128 characters`. `origin` is the type of the value. */
function describeBound(origin: string, comparison: string, bound: number | bigint): string {
  if (origin === 'string') return `use ${comparison} ${countOf(Number(bound), 'character')}`;
  if (origin === 'array') return `give ${comparison} ${countOf(Number(bound), 'item')}`;
  return `must be ${comparison} ${bound.toLocaleString('en-US')}`;
}

/** Replaces zod's wording, which is written for programmers. A schema's own message takes precedence. */
function describeIssue(issue: z.core.$ZodRawIssue): string {
  if (issue.input === undefined) return 'this is required';
  switch (issue.code) {
    case 'invalid_type':
      return `expected ${typeNames[issue.expected] ?? 'an object'}`;
    case 'too_small':
      if (issue.input === '') return 'this is required';
      return describeBound(issue.origin, issue.inclusive === false ? 'more than' : 'at least', issue.minimum);
    case 'too_big':
      return describeBound(issue.origin, issue.inclusive === false ? 'less than' : 'at most', issue.maximum);
    case 'invalid_value':
      return `expected one of ${issue.values.map(String).join(', ')}`;
    case 'invalid_format':
      return `expected ${formatNames[issue.format] ?? 'another format'}`;
    case 'unrecognized_keys':
      return `there is no field named ${issue.keys.slice(0, mostProblems).join(', ')}`;
    default:
      return 'this value is not allowed';
  }
}

/** Throws an error that says in plain words what is wrong with each field. */
export function parseInput<E extends Endpoint>(endpoint: E, input: unknown): ParsedInputOf<E> {
  const parsed = endpoint.input.safeParse(input, { error: describeIssue });
  if (parsed.success) return parsed.data as ParsedInputOf<E>;
  const problems = parsed.error.issues.map(({ path, message }) => ({
    path: path.join('.') || 'input',
    problem: message,
  }));
  throw invalidFields(...problems.slice(0, mostProblems));
}
