import { ConsoleError } from '@/contract/errors';
import type { FilterFieldName } from './fields';

export type Comparison = '=' | '>' | '>=' | '<' | '<=';

/** A range of characters in the filter's text. */
export interface Place {
  start: number;
  end: number;
}

/** `field:value`, or with no field a bare word. */
export interface Term extends Place {
  kind: 'term';
  field?: FilterFieldName;
  path: string[];
  comparison: Comparison;
  value: string;
}

export type Filter = Term | { kind: 'not'; filter: Filter } | { kind: 'and' | 'or'; filters: Filter[] };

export class FilterError extends ConsoleError {
  constructor(
    readonly place: Place,
    readonly problem: string,
  ) {
    super('invalid-input', `Filter, at character ${place.start + 1}: ${problem}`);
  }
}

/** A value as a filter must spell it. */
export function quoteValue(value: string): string {
  return /^[^\s"'“”()<>=\\-][^\s"“”()\\]*$/.test(value) ? value : `"${value.replace(/["\\]/g, '\\$&')}"`;
}

/** `payload.customer.id`, with quotes around the keys that need them. */
export function spellPath(field: string, keys: string[]): string {
  const spelled = keys.map((key) =>
    /^[^\s.:"()[\\]+$/.test(key) ? key : `"${key.replace(/["\\]/g, '\\$&')}"`,
  );
  return [field, ...spelled].join('.');
}
