import { z } from 'zod';

/** The states that a mapping describes. */
export const mappedStates = ['pending', 'inFlight', 'dead', 'sent', 'discarded'] as const;
export const mappedState = z.enum(mappedStates);
export type MappedState = z.infer<typeof mappedState>;

/** Retrying and scheduled rows are the pending rows that `attempts` and `dueAt` single out. */
export const states = ['pending', 'retrying', 'scheduled', 'inFlight', 'dead', 'sent', 'discarded'] as const;
export const state = z.enum(states);
export type State = z.infer<typeof state>;

export const stateLabels: Record<State, string> = {
  pending: 'pending',
  retrying: 'retrying',
  scheduled: 'scheduled',
  inFlight: 'in flight',
  dead: 'dead',
  sent: 'sent',
  discarded: 'discarded',
};
