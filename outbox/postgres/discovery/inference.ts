import type { Columns } from '@/contract/config/mapping';
import type { OpenQuestion } from '@/contract/open-question';
import type { MappedState } from '@/contract/states';
import type { Note } from '@/outbox/discovery';

export type { Note };

type Predicates = Partial<Record<MappedState, string>>;

export interface InferredStates {
  states: Predicates;
  notes: Note[];
}

/** How a table's rows are delivered: what the relay's query says, or else what the table suggests. */
export interface Delivery extends InferredStates {
  relay?: { reads?: 'cursor' | 'wal'; deletesOnSuccess?: boolean };
  where?: string;
  /** These replace the columns that were found by name. */
  columns?: Columns;
  /** Printed if neither the states nor a dead-letter table have dead rows. */
  whyNoDead?: Note;
  replayWarning?: string;
  /** The predicate that a replay has to make true, if `states.pending` says too little or too much for that. */
  replayed?: string;
}

export function assume(text: string): Note {
  return { text };
}

export function leaveOpen(unknown: string[], text: string): Note {
  return { text, unknown };
}

/** Marks a note as a guess that some figures rest on. */
export function ask(note: Note, question: string, ...affects: OpenQuestion['affects']): Note {
  return { ...note, question: { question, affects } };
}

export function both(...conditions: (string | undefined | false)[]): string {
  return conditions.filter(Boolean).join(' AND ');
}

/** `a`, `a and b`, `a, b and c`. */
export function listOf(items: string[]): string {
  return new Intl.ListFormat('en-GB').format(items);
}
