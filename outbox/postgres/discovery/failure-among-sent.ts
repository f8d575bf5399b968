import { ask, assume, type Note } from './inference';
import { type DeadMarker, farFutureOf, type Marker, markerFor, outcomeMarker } from './markers';
import type { Profile } from './profile';
import { isSetIn, rowsWith } from './row-evidence';
import { isLabel, statusIsOneOf } from './status-column';
import { meaningOf } from './status-meaning';
import { columnsFor } from './vocabulary';

type Failure = Omit<DeadMarker, 'note'> & { because: string };

/** A flag, or a time that is no earlier than the delivery. An earlier failure may have been overcome. */
function markedFailure(profile: Profile, sent: Marker): Failure | undefined {
  const markers = [markerFor(profile, 'deadFlag', 'deadAt'), markerFor(profile, 'failedFlag', 'failedAt')];
  const isFinalIn = ({ column }: Marker, row: number): boolean =>
    isSetIn(column, row) &&
    (column.kind !== sent.column.kind ||
      column.kind === 'boolean' ||
      (column.sample[row] ?? '') >= (sent.column.sample[row] ?? ''));
  const marker = markers.find(
    (one) => one && sent.column.sample.some((_, row) => isSetIn(sent.column, row) && isFinalIn(one, row)),
  );
  return marker && { ...marker, because: 'some rows have both marks' };
}

function failedStatus(profile: Profile, sent: Marker): Failure | undefined {
  const [column] = columnsFor(profile, 'status');
  if (!column) return undefined;
  const failed = [...new Set(column.sample)].flatMap((value) =>
    value &&
    isLabel(value) &&
    ['dead', 'failed'].includes(meaningOf(value) ?? '') &&
    rowsWith(column, value).some((row) => isSetIn(sent.column, row))
      ? [value]
      : [],
  );
  const set = statusIsOneOf(column, failed);
  return set ? { set, unset: `(${set}) IS NOT TRUE`, because: 'some rows have both marks' } : undefined;
}

function impossibleDelivery({ column }: Marker): Failure | undefined {
  const marker = farFutureOf(column);
  return marker && { ...marker, because: 'no row was delivered at such a time' };
}

function falseOutcome({ column, unset }: Marker): Failure | undefined {
  if (column.kind !== 'boolean' || unset !== outcomeMarker(column).unset) return undefined;
  return {
    set: `NOT ${column.quoted}`,
    unset: column.quoted,
    because: 'the relay takes a row only while it is null',
  };
}

function errorOfOnlyTry(profile: Profile, sent: Marker): Failure | undefined {
  const [error] = columnsFor(profile, 'error');
  if (
    !error ||
    columnsFor(profile, 'attempts').length > 0 ||
    !/process|handled|finish/i.test(sent.column.name)
  )
    return undefined;
  const withError = error.sample.flatMap((text, row) => (text ? [row] : []));
  if (
    withError.length === 0 ||
    !withError.every((row) => isSetIn(sent.column, row)) ||
    error.sample.includes('')
  )
    return undefined;
  return {
    set: `${error.quoted} IS NOT NULL`,
    unset: `${error.quoted} IS NULL`,
    because: 'the relay seems to try each row once',
  };
}

/** Some relays mark a row as processed even if that failed. This is assumed only if the sample shows it. */
export function failureAmongSent(
  profile: Profile,
  sent: Marker,
  { byStatus = false } = {},
): DeadMarker | undefined {
  const failure =
    falseOutcome(sent) ??
    impossibleDelivery(sent) ??
    markedFailure(profile, sent) ??
    (byStatus ? failedStatus(profile, sent) : undefined) ??
    errorOfOnlyTry(profile, sent);
  if (!failure) return undefined;
  const { set, unset, because } = failure;
  const note = assume(
    `Rows where ${set} are taken to be dead even if ${sent.column.quoted} is set: ${because}.`,
  );
  return { set, unset, note: ask(note, `Is a row where ${set} undelivered?`, 'dead') };
}

/** For sent rows that have an error and no other sign of failure: it may be an earlier try's, or the last one's. */
export function noteOnErrorsAmongSent(profile: Profile, { column: sent }: Marker): Note | undefined {
  const [error] = columnsFor(profile, 'error');
  if (!error?.sample.some((_, row) => isSetIn(error, row) && isSetIn(sent, row))) return undefined;
  const note = assume(
    `Rows that have both ${sent.quoted} and ${error.quoted} are taken to be sent, after a try that failed. If the relay marks a row like that when it gives up, they belong under dead.`,
  );
  return ask(note, `Does the relay set ${sent.quoted} on a row that it gives up?`, 'dead');
}
