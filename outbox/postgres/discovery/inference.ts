import type { MappedState } from '@/contract/states';
import type { Note } from '@/outbox/discovery';

export type { Note };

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
