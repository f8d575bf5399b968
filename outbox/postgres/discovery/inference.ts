import type { MappedState } from '@/contract/states';

/** Something that inference has to tell the reader about one setting of the source. */
export interface Note {
  /** The setting that it is printed above. */
  setting: 'table' | 'key' | 'where' | 'timezone' | 'rowSecurity' | 'columns' | 'states' | 'relay';
  text: string;
  /** The states and columns that could not be inferred. If this is absent, the note is an assumption. */
  unknown?: string[];
}

type Predicates = Partial<Record<MappedState, string>>;

export interface InferredStates {
  states: Predicates;
  notes: Note[];
}

export function assume(text: string, setting: Note['setting'] = 'states'): Note {
  return { setting, text };
}

export function leaveOpen(unknown: string[], text: string, setting: Note['setting'] = 'states'): Note {
  return { setting, text, unknown };
}

export function both(...conditions: (string | undefined | false)[]): string {
  return conditions.filter(Boolean).join(' AND ');
}

/** `a`, `a and b`, `a, b and c`. */
export function listOf(items: string[]): string {
  return new Intl.ListFormat('en-GB').format(items);
}
