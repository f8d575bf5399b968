import { sql } from 'drizzle-orm';
import { boundedRows } from '@/outbox/postgres/bounded-rows';
import type { Transaction } from '@/outbox/postgres/connection';
import { fragment } from '@/outbox/postgres/sql';
import { expressionOf, nowAs } from './assignments';
import { timesFor } from './infer-times';
import { ask, assume, both, type Note } from './inference';
import { booleanMarker } from './markers';
import { type Profile, type ProfiledColumn, sampledRows } from './profile';
import { isSetIn, liesAheadIn } from './row-evidence';
import { columnsFor, isTimestamp, type PurposeName } from './vocabulary';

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

/** A waiting row that was changed, with no error and no later try to show for it, may have been claimed. */
export async function noteOnTouchedRows(
  transaction: Transaction,
  profile: Profile,
  pending: string,
): Promise<Note | undefined> {
  const timeFor = (purpose: PurposeName): ProfiledColumn | undefined =>
    columnsFor(profile, purpose).find(isTimestamp);
  const [column, created, due] = [
    timeFor('updatedAt'),
    timeFor('createdAt')?.quoted,
    timeFor('dueAt')?.quoted,
  ];
  if (!column || profile.hidesRows) return undefined;
  const updated = column.quoted;
  const [error] = columnsFor(profile, 'error');
  const isTouched = both(
    `(${pending})`,
    // Where new rows lack the time, any value is a change.
    created && !column.sample.includes(null)
      ? `${updated} > ${created} + interval '1 second'`
      : `${updated} IS NOT NULL`,
    error && `coalesce(${error.quoted}::text, '') = ''`,
    due && `(${due} > ${updated}) IS NOT TRUE`,
  );
  const rows = await boundedRows(transaction, profile.table, sampledRows);
  const found = await transaction.rows(
    sql`select from ${rows.select(sql`${fragment(isTouched)} as touched`)} _oc_sample where touched limit 1`,
  );
  if (found.length === 0) return undefined;
  const text = `Some waiting rows have had ${updated} set, with no sign of a failure. They are taken to be pending. If the relay claims a row that way, they belong under inFlight.`;
  return ask(assume(text), `Does the relay claim a row by setting ${updated}?`);
}
