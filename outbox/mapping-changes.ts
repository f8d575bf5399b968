import type { RowTrait, StateGuess } from './row-patterns';

/** What a status value suggests. `failed` is dead or retrying, and `started` pending or in flight. */
export type StatusMeaning =
  'pending' | 'retrying' | 'started' | 'inFlight' | 'failed' | 'dead' | 'sent' | 'discarded';

/**
 * The YAML with which a finding proposes to mend a source's mapping. Each top-level key takes the place of the source's
 * own. It is undefined where the settings cannot express the change. None of this reads the database.
 */
export interface MappingChanges {
  /** Counts the pending rows with this trait as dead; as discarded where the dead rows have a table of their own. */
  takeOutOfPending(trait: RowTrait): string | undefined;
  /** `column` is the status column, whose values `guesses` name. */
  giveStates(column: string | null, guesses: StateGuess[]): string | undefined;
  /** Undefined too if the replay resets them already. */
  resetAttemptsInReplay(): string | undefined;
  turnReplayOff(reason: string): string;
  meaningOf(status: string): StatusMeaning | undefined;
}
