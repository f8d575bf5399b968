import { expressionOf, nowAs } from './assignments';
import { timesFor } from './infer-times';
import { ask, assume, type Note } from './inference';
import { booleanMarker } from './markers';
import type { Profile, ProfiledColumn } from './profile';
import { isSetIn, liesAheadIn } from './row-evidence';
import { columnsFor, isTimestamp } from './vocabulary';

/** The predicates for a row that a relay has claimed, and for one that is free. */
export interface Claim {
  column: ProfiledColumn;
  set: string;
  unset: string;
  note?: Note;
}

const isUsed = (column: ProfiledColumn): boolean => column.sample.some((_, row) => isSetIn(column, row));

/** A claim with an end. A time such as `reserved_at` is that end too, if it lies ahead in some row. */
export function leaseOf(profile: Profile): Claim | undefined {
  const named = timesFor(profile, 'leaseUntil').find(
    ({ column, mapped, unitIsAssumed }) =>
      isTimestamp(column) || (expressionOf(mapped) === column.quoted && !unitIsAssumed && isUsed(column)),
  );
  const column =
    named?.column ??
    columnsFor(profile, 'claim').find((one) => one.sample.some((_, row) => liesAheadIn(one, row)));
  if (!column) return undefined;
  const { quoted, notNull, sample } = column;
  // A relay that fills such a time in every row may not pick a row without it, so a replay must not clear it.
  const isAlwaysSet = notNull || (!named && !sample.includes(null));
  const now = nowAs(named?.mapped);
  const over = `${quoted} <= ${now}`;
  return {
    column,
    set: `${quoted} > ${now}`,
    unset: isAlwaysSet ? over : `(${quoted} IS NULL OR ${over})`,
    note: named
      ? undefined
      : assume(`${quoted} is taken for the end of a claim, since it lies ahead in some rows.`),
  };
}

/** A lock with no end, such as `locked_at`. It counts only if a row or a partial index shows that the relay uses it. */
export function lockOf(profile: Profile): Claim | undefined {
  const column = columnsFor(profile, 'claim', 'claimFlag').find(
    (one) => (one.kind === 'boolean' || !one.notNull) && (one.indexed.length > 0 || isUsed(one)),
  );
  if (!column) return undefined;
  const { set, unset } =
    column.kind === 'boolean'
      ? booleanMarker(column)
      : { set: `${column.quoted} IS NOT NULL`, unset: `${column.quoted} IS NULL` };
  const text = `An unsent row where ${set} is taken to be in flight. Nothing says when such a claim lapses; if it does, put that time in columns.leaseUntil.`;
  return {
    column,
    set,
    unset,
    note: ask(assume(text), `Does the relay pass over a row for as long as ${set}?`),
  };
}
