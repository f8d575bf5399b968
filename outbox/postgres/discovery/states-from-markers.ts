import { timesFor } from './infer-times';
import { assume, both, type InferredStates, leaveOpen, listOf, type Note } from './inference';
import { outOfAttemptsMarker, type Marker, markerFor, sentMarkerOf } from './markers';
import type { Profile } from './profile';
import { columnsFor, isTimestamp } from './vocabulary';

type DeadMarker = Omit<Marker, 'column'> & { note?: Note };

function deadMarkerOf(profile: Profile, hasDeadLetters: boolean): DeadMarker | undefined {
  if (hasDeadLetters) return undefined;
  const certain = markerFor(profile, 'deadFlag', 'deadAt') ?? outOfAttemptsMarker(profile);
  const failed = markerFor(profile, 'failedFlag', 'failedAt');
  if (certain || !failed) return certain;
  const text = `Unsent rows where ${failed.set} are taken to be dead, since nothing else marks a row as given up. If the relay tries them again, they belong under pending.`;
  return { ...failed, note: assume(text) };
}

/**
 * Some relays try once and mark the row as processed even if that failed. This is assumed only if the sample
 * shows it.
 */
function failureAmongSent(profile: Profile, sent: Marker): DeadMarker | undefined {
  const [error] = columnsFor(profile, 'error');
  if (
    !error ||
    columnsFor(profile, 'attempts').length > 0 ||
    !/process|handled|finish/i.test(sent.column.name)
  )
    return undefined;
  const isMarked = (row: number): boolean => ![null, 'false', '0'].includes(sent.column.sample[row] ?? null);
  const withError = error.sample.flatMap((text, row) => (text ? [row] : []));
  if (withError.length === 0 || !withError.every(isMarked) || error.sample.includes('')) return undefined;
  const text = `Rows that have both ${sent.column.quoted} and ${error.quoted} are taken to be dead: the relay seems to try each row once.`;
  return { set: `${error.quoted} IS NOT NULL`, unset: `${error.quoted} IS NULL`, note: assume(text) };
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

function leaseOf(profile: Profile): Omit<Marker, 'column'> | undefined {
  const lease = timesFor(profile, 'leaseUntil').find(({ column }) => isTimestamp(column))?.column;
  if (!lease) return undefined;
  const over = `${lease.quoted} <= now()`;
  return {
    set: `${lease.quoted} > now()`,
    unset: lease.notNull ? over : `(${lease.quoted} IS NULL OR ${over})`,
  };
}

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
    return { states: {}, notes: [leaveOpen(['pending', 'sent'], text)] };
  }
  const givenUp = deadMarkerOf(profile, hasDeadLetters);
  const deadAmongSent = sent && !givenUp && !hasDeadLetters ? failureAmongSent(profile, sent) : undefined;
  const discarded = markerFor(profile, 'discardedFlag', 'discardedAt');
  const lease = leaseOf(profile);
  const open = both(sent?.unset, discarded?.unset);
  const waiting = both(open, givenUp?.unset);
  return {
    states: {
      pending: both(waiting, lease?.unset) || 'true',
      inFlight: lease && both(waiting, lease.set),
      dead: givenUp ? both(open, givenUp.set) : deadAmongSent && both(sent?.set, deadAmongSent.set),
      sent: sent && both(sent.set, deadAmongSent?.unset),
      discarded: discarded && both(sent?.unset, discarded.set),
    },
    deletesOnSuccess: !sent,
    notes: [
      found?.note,
      softDeleted &&
        assume(
          `A row with a ${softDeleted.column.quoted} is taken to be sent, since nothing else marks one.`,
        ),
      sent
        ? undefined
        : assume(
            'Nothing marks a row as sent, so the relay is taken to delete what it has delivered. If it keeps a position elsewhere instead, the backlog is overstated.',
          ),
      (givenUp ?? deadAmongSent)?.note,
    ].filter((note) => note !== undefined),
  };
}
