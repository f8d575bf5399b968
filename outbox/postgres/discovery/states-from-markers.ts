import { leaseOf, lockOf } from './claims';
import { failureAmongSent, noteOnErrorsAmongSent } from './failure-among-sent';
import { ask, assume, both, type InferredStates, leaveOpen, listOf, type Note } from './inference';
import {
  type DeadMarker,
  type Marker,
  markerFor,
  neverDueMarker,
  outOfAttemptsMarker,
  sentMarkerOf,
} from './markers';
import type { Profile } from './profile';
import { evidentLimitMarker } from './retry-limit';
import { isSetIn } from './row-evidence';
import { columnsFor, isTimestamp } from './vocabulary';

function deadMarkerOf(profile: Profile, sent: Marker | undefined): DeadMarker | undefined {
  const certain =
    markerFor(profile, 'deadFlag', 'deadAt') ??
    outOfAttemptsMarker(profile) ??
    neverDueMarker(columnsFor(profile, 'dueAt')[0]);
  const failed = markerFor(profile, 'failedFlag', 'failedAt');
  if (certain) return certain;
  if (!failed) {
    const rows = [...(profile.columns[0]?.sample.keys() ?? [])];
    const waits = (row: number): boolean => !sent || isSetIn(sent.column, row) === !!sent.isInverted;
    return evidentLimitMarker(profile, rows.filter(waits));
  }
  const text = `Unsent rows where ${failed.set} are taken to be dead, since nothing else marks a row as given up. If the relay tries them again, they belong under pending.`;
  return {
    ...failed,
    note: ask(assume(text), `Does the relay try rows where ${failed.set} again?`, 'backlog', 'dead'),
  };
}

/** Columns whose names suggest no known purpose, but whose types could mark a row as sent. */
function possibleMarkers(profile: Profile): string[] {
  const explained = columnsFor(
    profile,
    'createdAt',
    'updatedAt',
    'dueAt',
    'leaseUntil',
    'claim',
    'claimFlag',
    'deletedFlag',
    'deadAt',
    'failedAt',
    'deadFlag',
    'failedFlag',
    'discardedAt',
    'discardedFlag',
  );
  return profile.columns
    .filter(
      (column) =>
        !explained.includes(column) && !/expir|attempt|tried|retr|error|fail|lock/i.test(column.name),
    )
    .filter(
      (column) =>
        column.kind === 'boolean' ||
        column.kind === 'transactionId' ||
        (isTimestamp(column) && !column.notNull && !column.hasDefault),
    )
    .map(({ quoted }) => quoted);
}

export function softDeletionNote(mark: string): Note {
  const note = assume(`A row with a ${mark} is taken to be sent, since nothing else marks one.`);
  return ask(note, 'Does the relay soft-delete a row once it has sent it?', 'backlog');
}

export const deletesOnSuccessNote = ask(
  assume(
    'Nothing marks a row as sent, so the relay is taken to delete what it has delivered. If it keeps a position elsewhere instead, the backlog is overstated.',
  ),
  'Does the relay delete a row once it has sent it?',
  'backlog',
);

/** The states of a table with no status column. */
export function statesFromMarkers(
  profile: Profile,
  hasDeadLetters: boolean,
): InferredStates & { deletesOnSuccess?: boolean } {
  const found = sentMarkerOf(profile);
  const softDeleted = found ? undefined : markerFor(profile, undefined, 'deletedAt');
  const sent = found?.marker ?? softDeleted;
  const unexplained = sent ? [] : possibleMarkers(profile);
  if (unexplained.length > 0) {
    const text = `Nothing says how the relay marks a sent row; ${listOf(unexplained)} might. Write the predicates in states.pending and states.sent.`;
    return {
      states: {},
      notes: [
        ask(
          leaveOpen(['pending', 'sent'], text),
          'How does the relay mark a row that it has sent?',
          'backlog',
        ),
      ],
    };
  }
  const givenUp = hasDeadLetters ? undefined : deadMarkerOf(profile, sent);
  const deadAmongSent = sent && !hasDeadLetters ? failureAmongSent(profile, sent) : undefined;
  const discarded = markerFor(profile, 'discardedFlag', 'discardedAt');
  const claim = leaseOf(profile) ?? lockOf(profile);
  const open = both(sent?.unset, discarded?.unset);
  const waiting = both(open, givenUp?.unset);
  const marksBoth = givenUp && givenUp.set === deadAmongSent?.set;
  const dead = marksBoth
    ? [both(givenUp.set, discarded?.unset)]
    : [givenUp && both(open, givenUp.set), deadAmongSent && both(sent?.set, deadAmongSent.set)].filter(
        (one) => one !== undefined,
      );
  return {
    states: {
      pending: both(waiting, claim?.unset) || 'true',
      inFlight: claim && both(waiting, claim.set),
      dead: dead.length > 1 ? `(${dead.join(') OR (')})` : dead[0],
      sent: sent && both(sent.set, deadAmongSent?.unset),
      discarded: discarded && both(sent?.unset, discarded.set),
    },
    deletesOnSuccess: !sent,
    notes: [
      found?.note,
      softDeleted && softDeletionNote(softDeleted.column.quoted),
      sent ? undefined : deletesOnSuccessNote,
      givenUp?.note,
      deadAmongSent
        ? deadAmongSent.note
        : sent && !hasDeadLetters
          ? noteOnErrorsAmongSent(profile, sent)
          : undefined,
      claim?.note,
    ].filter((note) => note !== undefined),
  };
}
