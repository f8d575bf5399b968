import { type SQL, sql } from 'drizzle-orm';
import type { HoldFilter } from '@/contract/api/retention';
import { stateLabels } from '@/contract/states';
import { type Protection, underHold } from '@/outbox/changes';
import { ageTime, type Exclusion, isBefore } from '@/outbox/postgres/dry-run/conditions';
import { hasIdIn, idOf } from '@/outbox/postgres/keys';
import { type Mapping, type Scope, scopesIn, type StateScope } from '@/outbox/postgres/mapping';
import { allOf, anyOf, isNotTrue, textArray } from '@/outbox/postgres/sql';

/** A part of the hold whose column is no longer mapped matches every row: a hold errs on the side of keeping. */
export function isHeld({ columns }: Scope, { aggregate, type, from, to }: HoldFilter): SQL {
  const { createdAt } = columns;
  return allOf(
    aggregate !== null && columns.aggregate
      ? sql`${columns.aggregate}::text = ${aggregate}::text`
      : undefined,
    type !== null && columns.type ? sql`${columns.type}::text = ${type}::text` : undefined,
    from !== null && createdAt ? isNotTrue(isBefore(createdAt, from)) : undefined,
    to !== null && createdAt ? anyOf(isBefore(createdAt, to), sql`${createdAt.stored} is null`) : undefined,
  );
}

export function heldRows(scope: Scope, holds: HoldFilter[]): Exclusion[] {
  if (holds.length === 0) return [];
  return [{ reason: underHold, condition: anyOf(...holds.map((hold) => isHeld(scope, hold))) }];
}

function notConsumed(
  scope: StateScope,
  { comparedFrom, comparedThrough, ids }: NonNullable<Protection['unconsumed']>,
): Exclusion[] {
  return [
    {
      reason: 'Not yet compared with the inboxes',
      condition: isNotTrue(isBefore(ageTime(scope), comparedThrough)),
    },
    { reason: 'Not consumed', condition: hasIdIn(scope.table, ids) },
    ...(comparedFrom === null
      ? []
      : [{ reason: 'Sent before an inbox remembers', condition: isBefore(ageTime(scope), comparedFrom) }]),
  ];
}

function notConfirmed({ table }: StateScope, confirmed: NonNullable<Protection['confirmed']>): Exclusion {
  const versions = textArray(confirmed.map(({ id, version }) => `${version} ${id}`));
  // A subquery is hashed on every version of PostgreSQL, where `= any` may search the array for each row.
  const condition = sql`(xmin::text || ' ' || ${idOf(table)}) not in (select unnest(${versions}))`;
  return { reason: 'Not confirmed by every inbox', condition };
}

/** What no purge may delete: rows that an overlapping predicate calls undelivered, and those that `protection` names. */
export function protectedFromPurge(
  mapping: Mapping,
  scope: StateScope,
  { holds, unconsumed, confirmed }: Protection,
): Exclusion[] {
  const undelivered = scopesIn(mapping, scope.table)
    .filter(
      ({ state }) =>
        state !== scope.state && (state === 'pending' || state === 'inFlight' || state === 'dead'),
    )
    .map(({ state, predicate }) => ({
      reason: `Also counts as ${stateLabels[state]}`,
      condition: predicate,
    }));
  return [
    ...undelivered,
    ...heldRows(scope, holds),
    ...(unconsumed && scope.state === 'sent' ? notConsumed(scope, unconsumed) : []),
    ...(confirmed ? [notConfirmed(scope, confirmed)] : []),
  ];
}
