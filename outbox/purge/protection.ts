import { type SQL, sql } from 'drizzle-orm';
import type { HoldFilter } from '@/contract/api/retention';
import { stateLabels } from '@/contract/states';
import { type Exclusion, isBefore } from '@/outbox/dry-run/conditions';
import { type Mapping, scopesIn, type StateScope } from '@/outbox/mapping';
import { allOf, anyOf, isNotTrue } from '@/outbox/sql';

/** A part that the mapping can no longer tell matches every row: a hold errs on the side of keeping. */
function isHeld({ columns }: StateScope, { aggregate, type, from, to }: HoldFilter): SQL {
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

/** What no purge may delete: held rows, and rows that an overlapping predicate calls undelivered. */
export function protectedFromPurge(mapping: Mapping, scope: StateScope, holds: HoldFilter[]): Exclusion[] {
  const undelivered = scopesIn(mapping, scope.table)
    .filter(
      ({ state }) =>
        state !== scope.state && (state === 'pending' || state === 'inFlight' || state === 'dead'),
    )
    .map(({ state, predicate }) => ({
      reason: `Also counts as ${stateLabels[state]}`,
      condition: predicate,
    }));
  const held = { reason: 'Under a hold', condition: anyOf(...holds.map((hold) => isHeld(scope, hold))) };
  return holds.length > 0 ? [...undelivered, held] : undelivered;
}
